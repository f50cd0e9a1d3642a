#include "browser/reading.h"

#include <stdlib.h>
#include <string.h>

#include "util/clock.h"

#define LOAD_TIMEOUT_US (5 * SECOND_US)   /* from its start; then a page is read as it is */
#define SETTLE_TIMEOUT_US (2 * SECOND_US) /* on top of the quiet */
#define LEAVE_TIMEOUT_US                                                                           \
    (300 * MILLISECOND_US) /* for a page that asked for another to start loading */
#define PAGE_TIMEOUT_US (10 * SECOND_US)
#define FRAME_TIMEOUT_US (2 * SECOND_US)

enum {
    MAX_FRAME_CHARACTERS = 50000,
    HUGE_SIDE = 1 << 20,
};

struct reading *reading_new(struct browser *browser, struct reading_order order)
{
    struct reading *self = must_calloc(1, sizeof *self);
    self->browser = browser;
    self->order = order;
    self->order.find = must_have(strdup(order.find));
    return self;
}

static void clear_parts(struct reading *self)
{
    while (self->parts.count > 0)
        document_text_destroy(&self->parts.all[--self->parts.count].text);
}

static void give_up_place(struct reading *self)
{
    clear_parts(self);
    self->browser->reading_count -= self->has_place;
    self->has_place = false;
}

void reading_free(struct reading *self)
{
    give_up_place(self);
    reply_clear(&self->search.list);
    reply_clear(&self->settle);
    page_text_destroy(&self->page);
    free((char *)self->order.find);
    free(self);
}

/* Begins to read a document. `clip` is the part of it that its frame shows, or NULL for the top
 * one. */
static struct page_part *add_part(struct reading *self, const struct document *document,
                                  json_t *clip)
{
    struct browser *browser = self->browser;
    json_t *all =
        json_pack("{si si si si}", "left", 0, "top", 0, "right", HUGE_SIDE, "bottom", HUGE_SIDE);
    json_t *secrets = secrets_for(&browser->secrets, document->origin);
    json_t *order =
        json_pack("{sO? ss si so}", "clip",
                  self->order.is_whole ? NULL
                  : clip               ? clip
                                       : all,
                  "find", self->order.find, "limit",
                  clip ? MAX_FRAME_CHARACTERS : PAGE_MAX_CHARACTERS, "secrets", secrets);
    json_decref(all);
    struct page_part *part = &self->parts.all[self->parts.count++];
    *part = (struct page_part){.since_us = clock_now_us()};
    document_text_start(&part->text, &browser->tabs, document, order);
    return part;
}

static void add_frames(struct reading *self, size_t parent)
{
    const struct document_text *text = &self->parts.all[parent].text;
    const json_t *frames = json_at(text->reading, "frames");
    for (size_t i = 0; i < json_array_size(frames) && self->parts.count < PAGE_MAX_DOCUMENTS; i++) {
        struct document *document =
            tabs_find_frame(&self->browser->tabs, document_text_frame(text, i));
        if (!document)
            continue;
        document->parent = text->document;
        document->frame_element = (unsigned)json_number_at(json_array_get(frames, i), "element");
        struct page_part *part =
            add_part(self, document, json_at(json_array_get(frames, i), "clip"));
        part->parent = parent;
        part->index = i;
    }
}

/* Returns whether every document is read, but for frames that have had their time. */
static bool advance_parts(struct reading *self)
{
    bool is_done = true;
    for (size_t i = 0; i < self->parts.count; i++) {
        struct page_part *part = &self->parts.all[i];
        if (!document_text_advance(&part->text, &self->browser->tabs)) {
            is_done &= i > 0 && clock_now_us() - part->since_us > FRAME_TIMEOUT_US;
        } else if (!part->has_listed_frames) {
            part->has_listed_frames = true;
            add_frames(self, i);
        }
    }
    return is_done;
}

static bool has_settled(struct reading *self, const struct tab *tab, const struct document *top)
{
    if (clock_now_us() - MIN(tab->asked_to_leave_us, self->since_us) < LEAVE_TIMEOUT_US)
        return false;
    if (tab->loading_since_us &&
        clock_now_us() - MIN(tab->loading_since_us, self->since_us) < LOAD_TIMEOUT_US)
        return false;
    if (self->order.quiet_us && self->settled_document != top->serial) {
        self->settled_document = top->serial;
        json_t *times =
            json_pack("[II]", (json_int_t)(self->order.quiet_us / MILLISECOND_US),
                      (json_int_t)((self->order.quiet_us + SETTLE_TIMEOUT_US) / MILLISECOND_US));
        script_call(&self->browser->tabs, top, "settle", times, &self->settle);
    }
    self->has_settled = !tab->loading_since_us && !json_is_false(script_result(&self->settle));
    return self->settle.state != REPLY_AWAITED;
}

/* Returns whether the page has been read. It starts anew if that goes to another document
 * meanwhile. */
static bool read_page(struct reading *self, const struct tab *tab)
{
    const struct document *top = tabs_find_frame(&self->browser->tabs, tab->top_frame);
    if (top && self->parts.count == 0 && has_settled(self, tab, top))
        add_part(self, top, NULL);
    if (self->parts.count == 0 || !advance_parts(self))
        return false;
    if (self->parts.all[0].text.reading)
        return true;
    if (top && top->serial == self->parts.all[0].text.document &&
        clock_now_us() - self->parts.all[0].since_us < FRAME_TIMEOUT_US)
        return false;
    clear_parts(self);
    return false;
}

static void advance(struct reading *self)
{
    struct browser *browser = self->browser;
    struct tab *tab = tabs_find(&browser->tabs, self->tab);
    if (!tab) {
        clear_parts(self);
        if (!(tab = browser_find_tab(browser, &self->search, &self->outcome)))
            return;
        self->tab = tab->serial;
        self->since_us = self->since_us ? self->since_us : clock_now_us();
    }
    if (tab->has_crashed) {
        outcome_fail(&self->outcome, BROWSER_PAGE_CRASHED,
                     "the page has crashed; reload it, or go to another");
    } else if (tab->dialog || read_page(self, tab)) {
        tab->is_stuck = false;
        page_text_write(&self->page, &browser->tabs, tab, &self->search.list, &self->parts,
                        self->order.is_whole);
        self->outcome.is_over = true;
    } else if (clock_now_us() - self->since_us > PAGE_TIMEOUT_US + self->order.quiet_us) {
        tab->is_stuck = true;
        outcome_fail(
            &self->outcome, BROWSER_PAGE_STUCK, "%s; try again, reload it, or go to another",
            tab->loading_since_us ? "the page is still loading" : "the page does not answer");
    }
}

bool reading_advance(struct reading *self)
{
    if (self->outcome.is_over)
        return true;
    if (!self->has_place && self->browser->reading_count < READINGS_MAX) {
        self->browser->reading_count++;
        self->has_place = true;
    }
    if (self->has_place)
        advance(self);
    if (self->outcome.is_over)
        give_up_place(self);
    browser_wake_soon(self->browser);
    return self->outcome.is_over;
}
