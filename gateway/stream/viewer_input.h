/* stream/viewer_input.h: a viewer's keys and pointer pass here on their way to the display, or
 * stop. */
#pragma once

#include "stream/viewer.h"

/* Follow a batch of them with viewer_input_send. */
void viewer_input_take(struct viewer *viewer, const struct rfb_message *message);
void viewer_input_send(struct stream *stream);

/* Text that the clipboard has accepted takes its place among the keys. NULL keeps a place for it.
 */
void viewer_input_paste(struct viewer *viewer, struct blob *text);

/* Whether a driver could now give the desktop another size; and a viewer's request to. */
bool viewer_input_may_resize(const struct stream *stream);
void viewer_input_resize(struct viewer *viewer, box_t size);

/* Lifts every key and button that the viewer holds, after what it has typed ahead. */
void viewer_input_release(struct viewer *viewer);

/* What it sent and the display has not taken yet will have no effect. */
void viewer_input_withdraw(struct viewer *viewer);

/* Nothing that anyone else has sent, or holds down, carries over; nor does their size of screen. */
void viewer_input_change_driver(struct stream *stream, unsigned driver);
