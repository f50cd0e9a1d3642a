/* stream/gate.h: every key and pointer event passes here on its way to the display, or stops. */
#pragma once

#include "stream/viewer.h"

/* Follow a batch of them with gate_send. */
void gate_take(struct viewer *viewer, const struct rfb_message *message);
void gate_send(struct stream *stream);

/* Lifts every key and button that the viewer holds. */
void gate_release(struct viewer *viewer);

/* What it sent and the display has not taken yet will have no effect. */
void gate_withdraw(struct viewer *viewer);
