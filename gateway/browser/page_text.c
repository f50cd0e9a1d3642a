#include "browser/page_text.h"

#include <stdlib.h>
#include <string.h>

/* As in script/lines.ts. Digits follow each. */
#define ELEMENT_MARK '\1'
#define FRAME_MARK '\2'

#define MAX_TEXT_SIZE (2 * MIB)

enum {
    MAX_ELEMENT_ID = 1 << 20,
    MAX_TABS_LISTED = 50,
    MAX_TITLE = 80,
    MAX_MESSAGE = 2000,
};

struct writer {
    struct page_text *page;
    struct tabs *tabs;
    const struct page_parts *parts;
};

static number_t number_of(struct tabs *tabs, struct document *document, size_t id)
{
    if (id > MAX_ELEMENT_ID)
        return 0;
    size_t size = (id + 1) * sizeof(number_t);
    size_t missing = size - MIN(size, document->numbers.length);
    memset(buffer_extend(&document->numbers, missing), 0, missing);
    number_t *number = (number_t *)document->numbers.data + id;
    if (!*number)
        *number = tabs_new_numbers(tabs, 1);
    return *number;
}

struct document *page_find_element(const struct tabs *tabs, number_t number, unsigned *id)
{
    struct document *document;
    TAILQ_FOREACH (document, &tabs->documents, entry)
        for (*id = 0; *id < document->numbers.length / sizeof number; ++*id)
            if (((const number_t *)document->numbers.data)[*id] == number)
                return document;
    return NULL;
}

static void put_document(struct writer *self, size_t part);

/* NOLINTNEXTLINE(misc-no-recursion): a part's frames come after it, and there are few parts. */
static void put_frame(struct writer *self, size_t parent, size_t index)
{
    const struct page_parts *parts = self->parts;
    struct buffer *out = &self->page->text;
    size_t part = parent + 1;
    while (part < parts->count &&
           (parts->all[part].parent != parent || parts->all[part].index != index))
        part++;
    const struct document_text *text = part < parts->count ? &parts->all[part].text : NULL;
    if (!text || !text->reading) {
        buffer_printf(out, "[a frame that could not be read]\n");
        self->page->is_truncated |= parts->count == PAGE_MAX_DOCUMENTS;
        return;
    }
    size_t start = out->length;
    buffer_printf(out, "[frame of %.300s]\n", json_text_at(text->reading, "origin"));
    size_t content = out->length;
    put_document(self, part);
    if (out->length == content)
        out->length = start;
    else
        buffer_printf(out, "[end of frame]\n");
}

/* NOLINTNEXTLINE(misc-no-recursion): as above. */
static void put_document(struct writer *self, size_t part)
{
    const struct document_text *text = &self->parts->all[part].text;
    struct document *document = tabs_find_document(self->tabs, text->document);
    struct buffer *out = &self->page->text;
    const char *next = document ? json_text_at(text->reading, "text") : "";
    self->page->is_truncated |= json_is_true(json_at(text->reading, "truncated"));
    if (out->length + strlen(next) > MAX_TEXT_SIZE) {
        self->page->is_truncated = true;
        return;
    }
    while (*next) {
        size_t length = strcspn(next, (const char[]){ELEMENT_MARK, FRAME_MARK, '\0'});
        buffer_put(out, next, length);
        char mark = next[length];
        if (!mark)
            break;
        char *end;
        size_t id = strtoul(next + length + 1, &end, 10);
        if (mark == ELEMENT_MARK)
            buffer_printf(out, "%u", number_of(self->tabs, document, id));
        else
            put_frame(self, part, id);
        next = end + (mark == FRAME_MARK && *end == '\n');
    }
}

/* A tab with no title has its URL for one, partly decoded, and that may hold anything. */
static bool is_url(const char *title, const char *origin)
{
    const char *host = strrchr(origin, '/');
    size_t length = strcspn(title, "/? ");
    if (!title[length] || title[length] == ' ')
        return false;
    return !strchr(title, ' ') || strchr(title, '=') ||
           (host && memmem(host, strlen(host), title, length));
}

static void put_tab(struct writer *self, struct tab *tab, const json_t *entry, bool is_shown)
{
    struct buffer *out = &self->page->text;
    const char *title = json_text_at(entry, "title");
    if (!tab->number)
        tab->number = tabs_new_numbers(self->tabs, 1);
    buffer_printf(out, "[%u] tab ", tab->number);
    secrets_put_quoted(self->tabs->secrets, out, is_url(title, tab->origin) ? "" : title,
                       MAX_TITLE);
    buffer_printf(out, "%s%s%s\n", *tab->origin ? " of " : "", tab->origin,
                  is_shown ? " selected" : "");
}

static void put_tabs(struct writer *self, const struct tab *shown, const struct reply *list)
{
    struct buffer *out = &self->page->text;
    size_t count = 0;
    struct tab *tab;
    buffer_printf(out, "[the browser's tabs]\n");
    TAILQ_FOREACH (tab, &self->tabs->all, entry)
        if (tab->session[0] && tab_in_list(tab, list) && ++count <= MAX_TABS_LISTED)
            put_tab(self, tab, tab_in_list(tab, list), tab == shown);
    if (count > MAX_TABS_LISTED)
        buffer_printf(out, "[and %zu more]\n", count - MAX_TABS_LISTED);
    buffer_printf(out, "[end of tabs]\n");
    if (count < 2)
        out->length = 0;
}

static void put_dialog(struct writer *self, const struct tab *tab)
{
    struct buffer *out = &self->page->text;
    const char *type = json_text_at(tab->dialog, "type");
    bool is_leaving = strcmp(type, "beforeunload") == 0;
    buffer_printf(out, "[a dialog covers the page]\n");
    secrets_put_quoted(self->tabs->secrets, out,
                       is_leaving ? "Leave this page? Changes may be lost."
                                  : json_text_at(tab->dialog, "message"),
                       MAX_MESSAGE);
    if (strcmp(type, "prompt") == 0)
        buffer_printf(out, "\n[%u] textbox \"\"", tab->dialog_number + DIALOG_FIELD);
    buffer_printf(out, "\n[%u] button \"%s\"\n", tab->dialog_number + DIALOG_ACCEPT,
                  is_leaving ? "Leave" : "OK");
    if (strcmp(type, "alert") != 0)
        buffer_printf(out, "[%u] button \"Cancel\"\n", tab->dialog_number + DIALOG_DISMISS);
}

static void put_screens(struct buffer *out, const json_t *reading, const char *where)
{
    int count = (int)CLAMP(json_number_at(reading, where), 0, 1e6);
    if (count > 0)
        buffer_printf(out, "[%d more screen%s %s]\n", count, count > 1 ? "s" : "", where);
}

void page_text_write(struct page_text *self, struct tabs *tabs, struct tab *tab,
                     const struct reply *list, const struct page_parts *parts, bool is_whole)
{
    struct writer writer = {self, tabs, parts};
    memcpy(self->origin, tab->origin, sizeof self->origin);
    put_tabs(&writer, tab, list);
    if (tab->dialog) {
        put_dialog(&writer, tab);
        return;
    }
    const json_t *top = parts->all[0].text.reading;
    self->url = json_incref(json_at(top, "url"));
    self->title = json_incref(json_at(top, "title"));
    put_screens(&self->text, is_whole ? NULL : top, "above");
    put_document(&writer, 0);
    put_screens(&self->text, is_whole ? NULL : top, "below");
}

void page_text_destroy(struct page_text *self)
{
    buffer_destroy(&self->text);
    json_decref(self->url);
    json_decref(self->title);
}
