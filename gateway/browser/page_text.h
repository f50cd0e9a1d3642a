/* browser/page_text.h: puts the documents of a reading together, and gives their elements numbers.
 */
#pragma once

#include "browser/document_text.h"

enum {
    PAGE_MAX_CHARACTERS = 500000,
    PAGE_MAX_DOCUMENTS = 64,
};

/* One document of a page. The first is the top one, and the others are in frames. */
struct page_part {
    struct document_text text;
    size_t parent; /* the part that holds its frame, at this index */
    size_t index;
    uint64_t since_us;
    bool has_listed_frames;
};

struct page_parts {
    struct page_part all[PAGE_MAX_DOCUMENTS];
    size_t count;
};

/* All zero is empty. */
struct page_text {
    struct buffer text;
    json_t *url; /* these two are NULL while a dialog is open */
    json_t *title;
    char origin[ORIGIN_SIZE];
    bool is_truncated;
};

/* Writes the tabs, if there are several, and then the tab's dialog or else its documents. */
void page_text_write(struct page_text *self, struct tabs *tabs, struct tab *tab,
                     const struct reply *list, const struct page_parts *parts, bool is_whole);
void page_text_destroy(struct page_text *self);

/* Finds the element that has a number: its document, or NULL, and its id in that. */
struct document *page_find_element(const struct tabs *tabs, number_t number, unsigned *id);
