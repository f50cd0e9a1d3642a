/* stream/viewers.h: what is asked of all the viewers, or done to them, together. */
#pragma once

#include "stream/viewer.h"

/* The watching viewer of this person, or NULL. */
struct viewer *viewers_find_person(const struct viewers *self, unsigned person);

/* The watching viewer with this id, or NULL. */
struct viewer *viewers_find_id(const struct viewers *self, unsigned long id);

/* How many viewers have finished their handshake. */
unsigned viewers_count_watching(const struct viewers *self);

/* Turns an admission into a refusal if the display is away, or the stream is full. */
struct admission viewers_check_room(const struct viewers *self, struct admission admission);

/*
 * Works out again which viewer drives, and which may see the picture. If that has changed for any,
 * or `starts_over`, the newest frame is dropped, and each is sent a curtain or a fresh picture.
 */
void viewers_update_curtains(struct viewers *self, bool starts_over);

/* Closes the viewers that came in with this link. */
void viewers_close_of_link(struct viewers *self, const struct link *link, enum close_code code,
                           const char *reason);
void viewers_close_all(struct viewers *self, enum close_code code, const char *reason);

/* Forgets how many bytes each has taken lately, which would tell how a private turn ended. */
void viewers_forget_rates(struct viewers *self);
