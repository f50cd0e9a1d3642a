#include "browser/browser.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "browser/tab_events.h"
#include "util/clock.h"

#define TICK_US (20 * MILLISECOND_US)
#define START_TIMEOUT_US (40 * SECOND_US)
#define FIRST_TAB_US SECOND_US /* for a browser that has answered to show a tab by itself */

/* A browser that is someone else's is watched from the start, to know what is typed into it. */
#define RECONNECT_US SECOND_US

enum {
    MAX_CONNECTIONS_TRIED = 2
};

bool outcome_fail(struct outcome *self, enum browser_failure failure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->cause.text, sizeof self->cause.text, format, arguments);
    va_end(arguments);
    self->failure = failure;
    self->is_over = true;
    return false;
}

static void announce(void *context)
{
    const struct browser *self = context;
    callback_run(self->on_change);
}

void browser_wake_soon(struct browser *self)
{
    if (!timer_is_running(&self->tick))
        timer_start(&self->tick, TICK_US);
}

static void on_connection_change(void *context)
{
    struct browser *self = context;
    if (self->devtools.is_open && !self->is_attached) {
        self->is_attached = true;
        tabs_attach(&self->tabs);
        devtools_call(&self->devtools, "", "SystemInfo.getProcessInfo", NULL, &self->processes);
    }
    if (!self->devtools.is_open && self->chromium.settings.url.path)
        timer_start(&self->reconnect, RECONNECT_US);
    announce(self);
}

static void reconnect(void *context)
{
    struct browser *self = context;
    if (!self->devtools.is_open)
        chromium_connect(&self->chromium);
}

static void on_closed(void *context)
{
    struct browser *self = context;
    self->is_attached = false;
    tabs_clear(&self->tabs);
    reply_clear(&self->processes);
    on_connection_change(self);
}

static void on_event(void *context, const char *session, const char *method, json_t *params)
{
    struct browser *self = context;
    tabs_on_event(&self->tabs, session, method, params);
}

static void on_reply(void *context)
{
    struct browser *self = context;
    tabs_on_reply(&self->tabs);
    announce(self);
}

static void on_report(void *context, const struct document *document, const json_t *report)
{
    struct pointer_news *news = &((struct browser *)context)->pointer;
    bool hits = json_is_true(json_at(report, "hits"));
    if (strcmp(json_text_at(report, "type"), "press") == 0)
        news->press = hits ? PRESS_HIT : PRESS_MISSED;
    else if (strcmp(json_text_at(report, "type"), "release") == 0)
        news->press = news->press == PRESS_HIT ? PRESS_RELEASED : news->press;
    else
        *news = (struct pointer_news){document->serial, json_number_at(report, "x"),
                                      json_number_at(report, "y"), hits, news->press};
}

static void on_page(void *context, const char *origin, const char *url)
{
    const struct browser *self = context;
    if (self->on_page)
        self->on_page(self->on_change.context, origin, url);
}

struct browser *browser_new(struct children *children, struct chromium_settings settings,
                            struct callback on_change, struct error *error)
{
    struct browser *self = must_calloc(1, sizeof *self);
    self->loop = children->loop;
    self->on_change = on_change;
    if (!workers_init(&self->worker, self->loop, 1, error)) {
        free(self);
        return NULL;
    }
    devtools_init(&self->devtools, self->loop, &self->worker,
                  (struct devtools_listener){tabs_want_event, on_event, on_reply, on_closed, self});
    chromium_init(&self->chromium, settings, children, &self->devtools,
                  (struct callback){on_connection_change, self});
    tabs_init(&self->tabs, &self->devtools, &self->secrets,
              (struct tabs_listener){on_report, on_page, announce, self});
    timer_init(&self->tick, self->loop, announce, self);
    timer_init(&self->reconnect, self->loop, reconnect, self);
    if (settings.url.path)
        timer_start(&self->reconnect, 0);
    return self;
}

void browser_free(struct browser *self)
{
    if (!self)
        return;
    devtools_close(&self->devtools);
    tabs_clear(&self->tabs);
    reply_clear(&self->processes);
    chromium_stop(&self->chromium);
    workers_destroy(&self->worker);
    timer_stop(&self->tick);
    timer_stop(&self->reconnect);
    secrets_destroy(&self->secrets);
    free(self);
}

pid_t browser_pid(const struct browser *self)
{
    const json_t *processes = json_at(self->processes.result, "processInfo");
    for (size_t i = 0; i < json_array_size(processes); i++)
        if (strcmp(json_text_at(json_array_get(processes, i), "type"), "browser") == 0)
            return (pid_t)json_number_at(json_array_get(processes, i), "id");
    return 0;
}

bool browser_has_page(const struct browser *self)
{
    return !TAILQ_EMPTY(&self->tabs.all);
}

/* A browser may have been on its way out when it was asked, so it gets a second try. */
static void connect_for(struct browser *self, struct tab_search *search, struct outcome *outcome)
{
    if (chromium_is_connecting(&self->chromium))
        return;
    if (search->connections_tried++ < MAX_CONNECTIONS_TRIED)
        chromium_connect(&self->chromium);
    else
        outcome_fail(outcome, BROWSER_UNAVAILABLE, "%s", self->chromium.failure.text);
}

struct tab *browser_find_tab(struct browser *self, struct tab_search *search,
                             struct outcome *outcome)
{
    uint64_t now_us = clock_now_us();
    search->since_us = search->since_us ? search->since_us : now_us;
    struct tab *tab = tabs_choose(&self->tabs, &search->list);
    if (tab)
        return tab;
    browser_wake_soon(self);
    if (now_us - search->since_us > START_TIMEOUT_US) {
        chromium_kill(&self->chromium);
        outcome_fail(outcome, BROWSER_UNAVAILABLE,
                     "the browser does not answer; try again, which starts a new one");
    } else if (!self->devtools.is_open) {
        connect_for(self, search, outcome);
    } else if (search->list.state == REPLY_IDLE ||
               (search->list.state == REPLY_DONE && now_us - search->list.sent_us > TICK_US)) {
        bool has_no_tab = search->list.result && !browser_has_page(self) &&
                          now_us - self->processes.sent_us > FIRST_TAB_US &&
                          json_array_size(json_at(search->list.result, "targetInfos")) == 0;
        if (has_no_tab && !search->has_opened_tab && self->chromium.settings.url.path) {
            search->has_opened_tab = true;
            devtools_call(&self->devtools, "", "Target.createTarget",
                          json_pack("{ss}", "url", "about:blank"), NULL);
        }
        tabs_ask_for_list(&self->tabs, &search->list);
    }
    return NULL;
}
