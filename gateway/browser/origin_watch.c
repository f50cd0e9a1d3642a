#include "browser/origin_watch.h"

#include <string.h>

#include "util/clock.h"

/* No event tells of a change of tab, or of the focus in a frame that has no scripts. */
#define POLL_US (150 * MILLISECOND_US)
#define STALE_US (1500 * MILLISECOND_US) /* an answer that takes longer voids the one before */

enum {
    MAX_DOCUMENTS_ASKED = 100
};

static bool is_overdue(const struct reply *reply)
{
    return reply->state == REPLY_AWAITED && clock_now_us() - reply->sent_us > STALE_US;
}

static void take_answers(struct origin_watch *self)
{
    if (self->asked.state == REPLY_DONE || is_overdue(&self->asked)) {
        reply_clear(&self->list);
        self->list.result = json_incref(self->asked.result);
    }
    struct document *document;
    TAILQ_FOREACH (document, &self->browser->tabs.documents, entry) {
        if (document->focus.state != REPLY_DONE && !is_overdue(&document->focus))
            continue;
        json_decref(document->last_focus);
        document->last_focus = json_incref(script_result(&document->focus));
    }
}

static void poll_browser(void *context)
{
    struct origin_watch *self = context;
    struct tabs *tabs = &self->browser->tabs;
    origin_watch_update(self);
    timer_start(&self->poll, POLL_US);
    if (!self->browser->devtools.is_open)
        return;
    if (self->asked.state != REPLY_AWAITED)
        tabs_ask_for_list(tabs, &self->asked);
    unsigned count = 0;
    struct document *document;
    TAILQ_FOREACH_REVERSE(document, &tabs->documents, documents, entry)
    if (tab_is_active(document->tab, &self->list) && ++count <= MAX_DOCUMENTS_ASKED &&
        document->focus.state != REPLY_AWAITED)
        script_call(tabs, document, "focus", NULL, &document->focus);
    if (self->display->is_open)
        self->display->windows.scan_later(&self->display->windows);
}

static bool browser_has_keyboard(const struct origin_watch *self)
{
    const struct display_windows *windows = &self->display->windows;
    const struct window_tree *tree = self->display->is_open ? windows->tree(windows) : NULL;
    const struct window *window =
        tree ? window_tree_find_app(tree, tree->focus == FOCUS_FOLLOWS_POINTER
                                              ? tree->top_under_pointer
                                              : tree->focus)
             : NULL;
    return window && window->pid != 0 && (pid_t)window->pid == browser_pid(self->browser);
}

static const char *place_of_focus(const struct document *document)
{
    return document ? json_text_at(document->last_focus, "place") : "";
}

/* The tab of the window that has the keyboard, or NULL. */
static const struct tab *find_focused_tab(const struct origin_watch *self)
{
    const struct tabs *tabs = &self->browser->tabs;
    const struct tab *shown = NULL;
    const struct tab *focused = NULL;
    unsigned shown_count = 0;
    unsigned focused_count = 0;
    const struct tab *tab;
    TAILQ_FOREACH (tab, &tabs->all, entry) {
        if (!tab_is_active(tab, &self->list))
            continue;
        shown = tab;
        shown_count++;
        if (strcmp(place_of_focus(tabs_find_frame(tabs, tab->top_frame)), "elsewhere") != 0) {
            focused = tab;
            focused_count++;
        }
    }
    return shown_count == 1 ? shown : focused_count == 1 ? focused : NULL;
}

static bool has_foreign_frame(const struct tabs *tabs, const struct tab *tab)
{
    const struct document *document;
    TAILQ_FOREACH (document, &tabs->documents, entry)
        if (document->tab == tab && strcmp(document->origin, tab->origin) != 0)
            return true;
    return false;
}

static const char *find_field_origin(const struct origin_watch *self, const struct tab *tab)
{
    const struct tabs *tabs = &self->browser->tabs;
    const char *top = place_of_focus(tabs_find_frame(tabs, tab->top_frame));
    /* Any frame may have opened the dialog, and gets what is typed into it. */
    if (tab->dialog)
        return has_foreign_frame(tabs, tab) ? "" : tab->origin;
    if (strcmp(top, "elsewhere") == 0)
        return tab->origin;
    const char *origin = "";
    unsigned frame_count = 0;
    unsigned claims = 0;
    const struct document *document;
    TAILQ_FOREACH (document, &tabs->documents, entry) {
        if (document->tab != tab || strcmp(document->frame, tab->top_frame) == 0)
            continue;
        frame_count++;
        if (strcmp(place_of_focus(document), "here") == 0) {
            origin = document->origin;
            claims++;
        }
    }
    /* A frame's word counts for more, since a closed shadow root can hide it from the top. */
    if ((claims == 0 && strcmp(top, "here") == 0) ||
        (frame_count == 0 && strcmp(top, "below") != 0))
        return tab->origin;
    return claims == 1 && strstr(origin, "://") ? origin : "";
}

/* An origin that fills its buffer may have lost its end, which is what says whose it is. */
static void copy_if_whole(char to[ORIGIN_SIZE], const char *origin)
{
    snprintf(to, ORIGIN_SIZE, "%s", strlen(origin) < ORIGIN_SIZE - 1 ? origin : "");
}

void origin_watch_update(struct origin_watch *self)
{
    if (!self->is_watching)
        return;
    take_answers(self);
    const struct tab *tab = browser_has_keyboard(self) ? find_focused_tab(self) : NULL;
    struct origins_in_use origins = {0};
    copy_if_whole(origins.page, tab ? tab->origin : "");
    copy_if_whole(origins.field, tab ? find_field_origin(self, tab) : "");
    memcpy(origins.first, self->origins.first[0] ? self->origins.first : origins.page,
           sizeof origins.first);
    if (memcmp(&origins, &self->origins, sizeof origins) == 0)
        return;
    self->origins = origins;
    callback_run(self->on_change);
}

void origin_watch_init(struct origin_watch *self, struct browser *browser, struct display *display,
                       struct callback on_change)
{
    *self = (struct origin_watch){.browser = browser, .display = display, .on_change = on_change};
    if (browser)
        timer_init(&self->poll, browser->loop, poll_browser, self);
}

void origin_watch_set(struct origin_watch *self, bool is_on)
{
    if (!self->browser || is_on == self->is_watching)
        return;
    self->is_watching = is_on;
    self->origins = (struct origins_in_use){0};
    reply_clear(&self->asked);
    reply_clear(&self->list);
    struct document *document;
    TAILQ_FOREACH (document, &self->browser->tabs.documents, entry) {
        reply_clear(&document->focus);
        json_decref(document->last_focus);
        document->last_focus = NULL;
    }
    timer_stop(&self->poll);
    if (is_on)
        timer_start(&self->poll, 0);
}
