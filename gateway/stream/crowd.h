/* stream/crowd.h: the limits over all viewers together, and who has to go when one is passed. */
#pragma once

struct stream;

/* Before one more viewer is asked for its password. */
void crowd_limit_unproven(struct stream *stream);

/*
 * One unread update each is bounded, but a thousand raw ones are not small. So beyond a total, the
 * stream's `shedding` timer closes those that have gone longest without reading.
 */
void crowd_limit_unread(struct stream *stream);
void crowd_shed(void *context);
