/* stream/viewer_limits.h: the limits over all viewers together, and who has to go when one is
 * passed. */
#pragma once

struct stream;

/* Before one more viewer is asked for its password. */
void viewer_limits_check_unproven(struct stream *stream);

/*
 * One unread update each is bounded, but a thousand raw ones are not small. So beyond a total, the
 * stream's `shedding` timer closes those that have gone longest without reading.
 */
void viewer_limits_check_unread(struct stream *stream);
void viewer_limits_close_stalest(void *context);
