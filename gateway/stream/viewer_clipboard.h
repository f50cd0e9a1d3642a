/* stream/viewer_clipboard.h: clipboard text between controllers and the sandbox. Observers have no
 * part in it. */
#pragma once

#include "access/rights.h"
#include "rfb/parser.h"

struct clipboard {
    struct blob *offered; /* the text that viewers were last told of, and may each ask for once */
    struct blob *offered_message;
    uint64_t offer;        /* counts those */
    size_t incoming;       /* bytes of text, of all viewers, that are still arriving */
    bool is_fetching_copy; /* the text is on its way, and is for viewers */
    bool holds_paste;      /* the text that we offer is a person's */
    bool holds_private;    /* something was copied in a private turn */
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

/* Removes what a person has pasted, or has copied in a private turn. */
void clipboard_wipe(struct stream *stream);

/* The display has gone, and its clipboard with it. */
void clipboard_forget(struct clipboard *self);
