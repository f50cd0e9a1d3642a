#include "browser/tab_events.h"

#include <stdlib.h>
#include <string.h>

#include "browser/script.h"
#include "util/clock.h"

#define WORLD "porthole"
#define BINDING "portholeReport"

#define COPY_ID(to, from) snprintf(to, sizeof(to), "%s", from)

/* One event. `tab` is NULL for one of the browser itself. */
struct event {
    struct tabs *tabs;
    struct tab *tab;
    const char *session;
    json_t *params;
};

/* Each new target waits until we have set it up, so our script runs before any of the page's. */
static void attach_below(struct tabs *self, const char *session, const char *only_type)
{
    json_t *params = json_pack("{sb sb sb}", "autoAttach", true, "waitForDebuggerOnStart", true,
                               "flatten", true);
    if (only_type)
        json_object_set_new(params, "filter", json_pack("[{ss}]", "type", only_type));
    devtools_call(self->devtools, session, "Target.setAutoAttach", params, NULL);
}

void tabs_attach(struct tabs *self)
{
    self->sessions = json_object();
    attach_below(self, "", "tab");
}

static void free_document(struct tabs *self, struct document *document)
{
    TAILQ_REMOVE(&self->documents, document, entry);
    reply_clear(&document->focus);
    json_decref(document->last_focus);
    json_decref(document->adopted);
    buffer_destroy(&document->numbers);
    free(document);
}

/* Frees the documents of a session, or of a whole tab for NULL; or only one context of those. */
static void free_documents(struct tabs *self, const struct tab *tab, const char *session,
                           const char *context)
{
    for (struct document *document = TAILQ_FIRST(&self->documents), *next; document;
         document = next) {
        next = TAILQ_NEXT(document, entry);
        if (document->tab == tab && (!session || strcmp(document->session, session) == 0) &&
            (!context || strcmp(document->context, context) == 0))
            free_document(self, document);
    }
}

static void close_dialog(struct tab *tab)
{
    json_decref(tab->dialog);
    free(tab->dialog_answer);
    tab->dialog = NULL;
    tab->dialog_answer = NULL;
}

static void free_tab(struct tabs *self, struct tab *tab)
{
    const char *session;
    json_t *serial;
    void *next;
    json_object_foreach_safe (self->sessions, next, session, serial) {
        if (json_integer_value(serial) != tab->serial)
            continue;
        devtools_end_session(self->devtools, session);
        json_object_del(self->sessions, session);
    }
    free_documents(self, tab, NULL, NULL);
    TAILQ_REMOVE(&self->all, tab, entry);
    close_dialog(tab);
    reply_clear(&tab->frame_tree);
    json_decref(tab->file_chooser);
    free(tab);
}

void tabs_clear(struct tabs *self)
{
    for (struct tab *tab = TAILQ_FIRST(&self->all), *next; tab; tab = next) {
        next = TAILQ_NEXT(tab, entry);
        free_tab(self, tab);
    }
    json_decref(self->sessions);
    self->sessions = NULL;
}

static struct tab *add_tab(struct tabs *self, const char *session, const char *target)
{
    struct tab *tab = must_calloc(1, sizeof *tab);
    tab->focus_order = tab->serial = ++self->last_serial;
    COPY_ID(tab->target, target);
    COPY_ID(tab->own_session, session);
    TAILQ_INSERT_TAIL(&self->all, tab, entry);
    attach_below(self, session, "page");
    return tab;
}

static void set_up_frames(struct tabs *self, const char *session)
{
    struct devtools *devtools = self->devtools;
    devtools_call(devtools, session, "Page.enable", NULL, NULL);
    devtools_call(devtools, session, "Runtime.enable", NULL, NULL);
    devtools_call(devtools, session, "Runtime.addBinding",
                  json_pack("{ss ss}", "name", BINDING, "executionContextName", WORLD), NULL);
    devtools_call(devtools, session, "Page.addScriptToEvaluateOnNewDocument",
                  json_pack("{ss ss sb}", "source", (const char *)page_script, "worldName", WORLD,
                            "runImmediately", true),
                  NULL);
    attach_below(self, session, NULL);
}

static void set_up_page(struct tabs *self, struct tab *tab, const char *session, const json_t *info)
{
    COPY_ID(tab->session, session);
    COPY_ID(tab->top_frame, json_text_at(info, "targetId"));
    COPY_ID(tab->opener, json_text_at(info, "openerId"));
    devtools_call(self->devtools, session, "Inspector.enable", NULL, NULL);
    devtools_call(self->devtools, session, "Page.setPrerenderingAllowed",
                  json_pack("{sb}", "isAllowed", false), NULL);
    devtools_call(self->devtools, session, "Page.getFrameTree", NULL, &tab->frame_tree);
}

static void on_attached(struct event event)
{
    struct tabs *self = event.tabs;
    const char *session = json_text_at(event.params, "sessionId");
    const json_t *info = json_at(event.params, "targetInfo");
    const char *type = json_text_at(info, "type");
    bool is_tab = !event.tab && strcmp(type, "tab") == 0;
    bool is_page = event.tab && strcmp(type, "page") == 0 && !*json_text_at(info, "subtype") &&
                   strcmp(event.session, event.tab->own_session) == 0;
    bool is_frame = event.tab && strcmp(type, "iframe") == 0;

    struct tab *tab = is_tab ? add_tab(self, session, json_text_at(info, "targetId")) : event.tab;
    if (is_page)
        set_up_page(self, tab, session, info);
    if (is_page || is_frame)
        set_up_frames(self, session);
    devtools_call(self->devtools, session, "Runtime.runIfWaitingForDebugger", NULL, NULL);
    if (is_tab || is_page || is_frame)
        json_object_set_new(self->sessions, session, json_integer(tab->serial));
    else /* such as a worker */
        devtools_call(self->devtools, event.session, "Target.detachFromTarget",
                      json_pack("{ss}", "sessionId", session), NULL);
}

static struct tab *tab_of_session(const struct tabs *self, const char *session)
{
    return tabs_find(self, (unsigned)json_integer_value(json_object_get(self->sessions, session)));
}

static void on_detached(struct event event)
{
    struct tabs *self = event.tabs;
    const char *session = json_text_at(event.params, "sessionId");
    struct tab *tab = tab_of_session(self, session);
    if (tab && strcmp(session, tab->own_session) == 0) {
        free_tab(self, tab);
        return;
    }
    devtools_end_session(self->devtools, session);
    free_documents(self, tab, session, NULL);
    json_object_del(self->sessions, session);
}

static void on_context_created(struct event event)
{
    const json_t *context = json_at(event.params, "context");
    if (strcmp(json_text_at(context, "name"), WORLD) != 0)
        return;
    struct tabs *self = event.tabs;
    struct document *document = must_calloc(1, sizeof *document);
    *document = (struct document){.serial = ++self->last_serial,
                                  .tab = event.tab,
                                  .context_number = json_integer_value(json_at(context, "id")),
                                  .adopted = json_object()};
    COPY_ID(document->session, event.session);
    COPY_ID(document->frame, json_text_at(context, "auxData.frameId"));
    COPY_ID(document->context, json_text_at(context, "uniqueId"));
    TAILQ_INSERT_HEAD(&self->documents, document, entry);
    tabs_tell_of_privacy(self, document);
}

static void on_context_destroyed(struct event event)
{
    free_documents(event.tabs, event.tab, event.session,
                   json_text_at(event.params, "executionContextUniqueId"));
}

static void on_contexts_cleared(struct event event)
{
    free_documents(event.tabs, event.tab, event.session, NULL);
}

static void on_report(struct event event)
{
    struct tabs *self = event.tabs;
    struct document *document;
    TAILQ_FOREACH (document, &self->documents, entry)
        if (document->context_number ==
                json_integer_value(json_at(event.params, "executionContextId")) &&
            strcmp(document->session, event.session) == 0)
            break;
    if (!document || strcmp(json_text_at(event.params, "name"), BINDING) != 0)
        return;
    json_t *report = json_loads(json_text_at(event.params, "payload"), 0, NULL);
    const char *type = json_text_at(report, "type");
    if (strcmp(type, "secret") == 0) {
        bool is_private = self->private_since_us || json_is_true(json_at(report, "isPrivate"));
        tabs_add_secret(self, event.tab, document, json_text_at(report, "value"),
                        json_text_at(report, "replaces"), is_private);
    } else if (strcmp(type, "focus") == 0) {
        event.tab->focus_order = ++self->last_serial;
    } else if (strcmp(type, "origin") == 0) {
        snprintf(document->origin, sizeof document->origin, "%s", json_text_at(report, "origin"));
    } else {
        self->listener.on_report(self->listener.context, document, report);
    }
    json_decref(report);
}

static bool is_of_top_frame(struct event event, const char *path)
{
    return strcmp(json_text_at(event.params, path), event.tab->top_frame) == 0;
}

static void announce_page(const struct tabs *self, const struct tab *tab, const char *url)
{
    char plain[512];
    snprintf(plain, sizeof plain, "%.*s", (int)strcspn(url, "?#;"), url);
    bool has_no_user = *tab->origin && strncmp(url, tab->origin, strlen(tab->origin)) == 0 &&
                       url[strlen(tab->origin)] == '/';
    self->listener.on_page(self->listener.context, tab->origin,
                           tab->is_sent && has_no_user ? plain : NULL);
}

static void on_navigated(struct event event)
{
    struct tab *tab = event.tab;
    if (!is_of_top_frame(event, "frame.id"))
        return;
    tabs_set_origin(event.tabs, tab, json_text_at(event.params, "frame.securityOrigin"));
    announce_page(event.tabs, tab, json_text_at(event.params, "frame.url"));
    reply_clear(&tab->frame_tree);
    tab->navigations++;
    tab->asked_to_leave_us = 0;
    tab->has_crashed = tab->is_stuck = tab->is_sent = false;
}

static void on_navigated_within(struct event event)
{
    event.tab->navigations += is_of_top_frame(event, "frameId");
}

static void on_asked_to_leave(struct event event)
{
    if (is_of_top_frame(event, "frameId"))
        event.tab->asked_to_leave_us = clock_now_us();
}

static void on_started_loading(struct event event)
{
    if (is_of_top_frame(event, "frameId"))
        event.tab->loading_since_us = clock_now_us();
}

static void on_stopped_loading(struct event event)
{
    if (is_of_top_frame(event, "frameId"))
        event.tab->loading_since_us = 0;
}

static void on_dialog_opening(struct event event)
{
    close_dialog(event.tab);
    event.tab->dialog = json_incref(event.params);
    event.tab->is_dialog_private = event.tabs->private_since_us != 0;
    event.tab->dialog_number = tabs_new_numbers(event.tabs, DIALOG_NUMBERS);
}

static void on_dialog_closed(struct event event)
{
    const char *answer = json_text_at(event.params, "userInput");
    if (event.tab->is_dialog_private && *answer)
        tabs_add_secret(event.tabs, event.tab,
                        tabs_find_frame(event.tabs, json_text_at(event.tab->dialog, "frameId")),
                        answer, "", true);
    close_dialog(event.tab);
}

static void on_file_chooser(struct event event)
{
    json_decref(event.tab->file_chooser);
    event.tab->file_chooser = json_incref(event.params);
    COPY_ID(event.tab->chooser_session, event.session);
}

static void on_crashed(struct event event)
{
    if (strcmp(event.session, event.tab->session) == 0) {
        event.tab->has_crashed = true;
        event.tab->loading_since_us = 0;
        close_dialog(event.tab);
    }
    devtools_end_session(event.tabs->devtools, event.session);
    free_documents(event.tabs, event.tab, event.session, NULL);
}

static const struct handler {
    const char *method;
    void (*handle)(struct event event);
} handlers[] = {
    {"Target.attachedToTarget", on_attached},
    {"Target.detachedFromTarget", on_detached},
    {"Runtime.executionContextCreated", on_context_created},
    {"Runtime.executionContextDestroyed", on_context_destroyed},
    {"Runtime.executionContextsCleared", on_contexts_cleared},
    {"Runtime.bindingCalled", on_report},
    {"Page.frameNavigated", on_navigated},
    {"Page.navigatedWithinDocument", on_navigated_within},
    {"Page.frameRequestedNavigation", on_asked_to_leave},
    {"Page.frameStartedLoading", on_started_loading},
    {"Page.frameStoppedLoading", on_stopped_loading},
    {"Page.javascriptDialogOpening", on_dialog_opening},
    {"Page.javascriptDialogClosed", on_dialog_closed},
    {"Page.fileChooserOpened", on_file_chooser},
    {"Inspector.targetCrashed", on_crashed},
};

static const struct handler *find_handler(const char *method)
{
    for (size_t i = 0; i < ARRAY_LENGTH(handlers); i++)
        if (strcmp(handlers[i].method, method) == 0)
            return &handlers[i];
    return NULL;
}

bool tabs_want_event(const char *method)
{
    return find_handler(method) != NULL;
}

void tabs_on_event(struct tabs *self, const char *session, const char *method, json_t *params)
{
    const struct handler *handler = find_handler(method);
    struct event event = {self, tab_of_session(self, session), session, params};
    if (!handler || (!event.tab && strncmp(method, "Target.", strlen("Target.")) != 0))
        return;
    handler->handle(event);
    self->listener.on_change(self->listener.context);
}

/* A tab that was there before us tells of its origin only when asked. */
void tabs_on_reply(struct tabs *self)
{
    struct tab *tab;
    TAILQ_FOREACH (tab, &self->all, entry) {
        if (tab->frame_tree.state != REPLY_DONE)
            continue;
        tabs_set_origin(self, tab,
                        json_text_at(tab->frame_tree.result, "frameTree.frame.securityOrigin"));
        reply_clear(&tab->frame_tree);
    }
}
