/* stream/clipboard.h: clipboard text between controllers and the sandbox. Observers have no part in
 * it. */
#pragma once

#include "rfb/parser.h"

enum clipboard_ways {
    CLIPBOARD_IN = 1 << 0, /* to the sandbox */
    CLIPBOARD_OUT = 1 << 1,
};

struct stream;
struct viewer;

/* Whether its text is worth keeping as it arrives. */
bool clipboard_takes_from(const struct viewer *viewer);

/* It has just offered the extended form. */
void clipboard_greet(struct viewer *viewer);
void clipboard_on_message(struct viewer *viewer, const struct rfb_cut_text *message);

/* Some program has copied something; and later, its text is known or cannot be had. */
void clipboard_on_copy(struct stream *stream);
void clipboard_on_fetched(struct stream *stream);

/* From the API. Takes a reference of its own. */
void clipboard_set(struct stream *stream, struct blob *text);
