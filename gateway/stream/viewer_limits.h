/* stream/viewer_limits.h: the limits over all viewers together, and who goes when one is passed. */
#pragma once

#include "stream/viewer.h"

struct viewer_limits {
    struct viewers *viewers;
    struct timer close_soon;
};

void viewer_limits_init(struct viewer_limits *self, struct viewers *viewers);
void viewer_limits_destroy(struct viewer_limits *self);

/* Makes room for one more viewer that has yet to give its password. */
void viewer_limits_check_unproven(struct viewer_limits *self);

/*
 * Closes the viewers that have gone longest without reading, soon, if all unread updates together
 * are over a limit. One unread update each is bounded, but a thousand raw ones are not small.
 */
void viewer_limits_check_unread(struct viewer_limits *self);
