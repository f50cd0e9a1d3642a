/*
 * stream/handover.h: when the driver's turn ends, and which connection carries it on.
 *
 * A turn lasts until what was typed before its end has been delivered.
 */
#pragma once

#include "stream/viewer.h"

enum turn_ending {
    TURN_GOES_ON,
    TURN_DONE,
    TURN_DECLINED,
    TURN_LEFT,
};

struct handover {
    struct viewers *viewers;
    struct turns *turns;
    const struct display_input *input;

    enum turn_ending ending;
    uint64_t ending_after; /* bytes of the driver's RFB connection */
    struct timer drain;

    /* A person who came with the driver's link while the driver's socket seemed alive; or 0. */
    unsigned successor;
    uint64_t successor_came_us;
    struct timer probe;
};

void handover_init(struct handover *self, struct viewers *viewers, struct turns *turns,
                   const struct display_input *input);

/*
 * Ends the person's turn once `after` bytes of their RFB connection have been handled and
 * delivered. A person who is not driving can still decline a request.
 */
void handover_end_turn(struct handover *self, unsigned person, enum turn_ending ending,
                       uint64_t after);

/*
 * Ends the driver's turn on Ctrl+Alt+End, or on Ctrl+Alt+Del in a held turn, for viewers that have
 * no Done. Returns true if the key was that or followed it closely, and so is not for the display.
 */
bool handover_take_press(struct handover *self, struct viewer *viewer, uint32_t keysym);

/* Makes a viewer that is about to watch the driver, if it carries on a turn that was dropped. */
void handover_on_join(struct handover *self, struct viewer *viewer);

/* If the viewer was the driver, passes its turn to a successor, or ends a casual one. */
void handover_on_leave(struct handover *self, const struct viewer *viewer);

/* Calls off any ending or succession that was under way for the previous driver. */
void handover_on_new_driver(struct handover *self);
