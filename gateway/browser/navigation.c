#include "browser/navigation.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "util/clock.h"

#define TIMEOUT_US (30 * SECOND_US)
#define SET_UP_TIMEOUT_US (2 * SECOND_US) /* a page that hangs never answers */
#define START_TIMEOUT_US (3 * SECOND_US)  /* for a page to show any sign of leaving */

/* Others, such as javascript: and view-source:, could get at what the text leaves out. */
static bool has_allowed_scheme(const char *url)
{
    return fnmatch("@(http://*|https://*|file://*|data:*|about:blank)", url,
                   FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* Completes what a person would type, such as example.com or localhost:3000. NULL for no page's. */
static char *complete_url(const char *url)
{
    const char *colon = url + strcspn(url, ":/?#");
    bool has_scheme = *colon == ':' && !isdigit((unsigned char)colon[1]);
    bool is_local = fnmatch("@(localhost|127.*)?([:/]*)", url, FNM_EXTMATCH) == 0;
    if (!isalnum((unsigned char)*url) || (has_scheme && !has_allowed_scheme(url)))
        return NULL;
    struct buffer whole = {0};
    buffer_printf(&whole, "%s%s", has_scheme ? "" : is_local ? "http://" : "https://", url);
    return buffer_text(&whole);
}

struct navigation *navigation_new(struct browser *browser, enum destination destination,
                                  const char *url)
{
    struct navigation *self = must_calloc(1, sizeof *self);
    *self = (struct navigation){
        .browser = browser, .destination = destination, .url = url ? complete_url(url) : NULL};
    if (url && !self->url)
        outcome_fail(
            &self->outcome, BROWSER_BAD_ORDER,
            "'url' must start with http://, https://, file:// or data:, or be about:blank");
    return self;
}

void navigation_free(struct navigation *self)
{
    struct tab *tab = tabs_find(&self->browser->tabs, self->tab);
    if (tab)
        tab->is_sent = false;
    reply_clear(&self->search.list);
    reply_clear(&self->reply);
    free(self->url);
    free(self);
}

static void call(struct navigation *self, const char *session, const char *method, json_t *params)
{
    devtools_call(&self->browser->devtools, session, method, params, &self->reply);
}

static void begin(struct navigation *self, struct tab *tab)
{
    self->tab = tab->serial;
    self->navigations = tab->navigations;
    self->since_us = clock_now_us();
    self->state = NAVIGATION_GOING;
    if (self->destination == GO_TO_NEW_TAB) {
        call(self, "", "Target.createTarget", json_pack("{ss}", "url", "about:blank"));
        self->state = NAVIGATION_OPENING_TAB;
        return;
    }
    /* Either would keep the page from leaving. */
    if (tab->dialog)
        call(self, tab->session, "Page.handleJavaScriptDialog", json_pack("{sb}", "accept", false));
    self->dialog_before = tab->dialog_number;
    if (tab->is_stuck)
        call(self, tab->session, "Runtime.terminateExecution", NULL);

    if (self->destination == GO_TO_URL) {
        tab->is_sent = true;
        call(self, tab->session, "Page.navigate", json_pack("{ss}", "url", self->url));
    } else if (self->destination == GO_RELOAD) {
        call(self, tab->session, "Page.reload", NULL);
    } else if (self->destination == GO_CLOSE) {
        if (tab == TAILQ_FIRST(&self->browser->tabs.all) &&
            !TAILQ_NEXT(tab, entry)) /* or it would quit */
            call(self, "", "Target.createTarget", json_pack("{ss}", "url", "about:blank"));
        call(self, "", "Target.closeTarget", json_pack("{ss}", "targetId", tab->top_frame));
    } else {
        call(self, tab->session, "Page.getNavigationHistory", NULL);
        self->state = NAVIGATION_READING_HISTORY;
    }
}

static void step_through_history(struct navigation *self, const struct tab *tab)
{
    double index = json_number_at(self->reply.result, "currentIndex") +
                   (self->destination == GO_BACK ? -1 : 1);
    const json_t *entry =
        index < 0 ? NULL : json_array_get(json_at(self->reply.result, "entries"), (size_t)index);
    if (!entry) {
        outcome_fail(&self->outcome, BROWSER_NO_HISTORY, "this tab has no page to go %s to",
                     self->destination == GO_BACK ? "back" : "forward");
        return;
    }
    call(self, tab->session, "Page.navigateToHistoryEntry",
         json_pack("{sO}", "entryId", json_at(entry, "id")));
    self->state = NAVIGATION_GOING;
}

static void follow(struct navigation *self, const struct tab *tab)
{
    const json_t *result = self->reply.result;
    const char *failure = json_text_at(result, "errorText");
    bool is_answered = self->reply.state == REPLY_DONE;
    bool has_stayed =
        json_is_true(json_at(result, "isDownload")) || strcmp(failure, "net::ERR_ABORTED") == 0;
    bool is_at_rest = !tab->loading_since_us && clock_now_us() - self->since_us > START_TIMEOUT_US;
    if (is_answered && !result && self->destination == GO_TO_URL &&
        tab->navigations == self->navigations)
        outcome_fail(&self->outcome, BROWSER_LOAD_FAILED, "the browser takes that for no URL");
    else if (*failure && !has_stayed && !strstr(failure, "RESPONSE_CODE"))
        outcome_fail(&self->outcome, BROWSER_LOAD_FAILED, "the page did not load: %.100s", failure);
    else if (self->destination != GO_CLOSE)
        self->outcome.is_over =
            (tab->dialog && tab->dialog_number != self->dialog_before) ||
            (is_answered && (has_stayed || is_at_rest || tab->navigations != self->navigations));
}

/* A tab that has just been attached would load a page without telling of it. */
static bool is_being_set_up(const struct tab *tab)
{
    return tab->frame_tree.state == REPLY_AWAITED &&
           clock_now_us() - tab->frame_tree.sent_us < SET_UP_TIMEOUT_US;
}

static void advance(struct navigation *self)
{
    struct browser *browser = self->browser;
    struct tab *tab;
    if (self->state == NAVIGATION_FINDING_TAB) {
        if ((tab = browser_find_tab(browser, &self->search, &self->outcome)) &&
            !is_being_set_up(tab))
            begin(self, tab);
        return;
    }
    tab = tabs_find(&browser->tabs, self->tab);
    if (!browser->devtools.is_open) {
        outcome_fail(&self->outcome, BROWSER_UNAVAILABLE,
                     "the browser has gone; try again, which starts a new one");
    } else if (clock_now_us() - self->since_us > TIMEOUT_US) {
        if (tab)
            devtools_call(&browser->devtools, tab->session, "Page.stopLoading", NULL, NULL);
        outcome_fail(&self->outcome, BROWSER_PAGE_STUCK, "the page did not come within 30 seconds");
    } else if (self->state == NAVIGATION_OPENING_TAB) {
        const char *target = json_text_at(self->reply.result, "targetId");
        if (*target && (tab = tabs_find_target(&browser->tabs, target)) &&
            tabs_find_frame(&browser->tabs, target)) {
            self->destination = GO_TO_URL;
            begin(self, tab);
        }
    } else if (!tab) {
        self->outcome.is_over = true;
    } else if (self->state == NAVIGATION_GOING) {
        follow(self, tab);
    } else if (self->reply.state == REPLY_DONE) {
        step_through_history(self, tab);
    }
}

bool navigation_advance(struct navigation *self)
{
    if (!self->outcome.is_over)
        advance(self);
    browser_wake_soon(self->browser);
    return self->outcome.is_over;
}
