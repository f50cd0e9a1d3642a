/*
 * browser/document_text.h: gets the text of one document from its script.
 *
 * Only the browser knows which elements have listeners, closed shadow roots or frames, so those are
 * looked up here and handed to the script.
 */
#pragma once

#include "browser/browser.h"

enum {
    DOCUMENT_MAX_ADOPTED_AT_ONCE = 400
};

struct document_text {
    unsigned document;
    json_t *order; /* for the script's `read` */
    enum {
        TEXT_FINDING_DOCUMENT,
        TEXT_RESOLVING_DOCUMENT,
        TEXT_FINDING_LISTENERS,
        TEXT_RESOLVING,
        TEXT_READING,
        TEXT_FINDING_NODES,
        TEXT_DONE, /* `reading` is NULL if it has failed */
    } state;
    json_t *reading; /* as the script's `read` gives it */
    int rounds;
    json_t *asked; /* an object, whose keys are the nodes that it has resolved */

    struct reply reply; /* once it is done, the nodes of the reading's `unknown` */
    struct reply *resolved;
    size_t resolved_count;
};

/* Begins to read a document. Takes `order`. */
void document_text_start(struct document_text *self, struct tabs *tabs,
                         const struct document *document, json_t *order);

/* Goes on as far as it can, and returns whether it is done. */
bool document_text_advance(struct document_text *self, struct tabs *tabs);

/* The id of the frame that has this index in a reading that is done, or "". */
const char *document_text_frame(const struct document_text *self, size_t index);

void document_text_destroy(struct document_text *self);
