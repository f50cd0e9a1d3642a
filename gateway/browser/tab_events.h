/* browser/tab_events.h: attaches to every tab and frame, and follows what the browser says of them.
 */
#pragma once

#include "browser/tabs.h"

/* Asks a browser that has just connected for its tabs. */
void tabs_attach(struct tabs *self);

/* Forgets all of a browser that has gone. Serials and numbers are never used again. */
void tabs_clear(struct tabs *self);

/* These are for the listener of the connection. */
bool tabs_want_event(const char *method);
void tabs_on_event(struct tabs *self, const char *session, const char *method, json_t *params);
void tabs_on_reply(struct tabs *self);
