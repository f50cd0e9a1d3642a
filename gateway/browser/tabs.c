#include "browser/tabs.h"

#include <stdlib.h>
#include <string.h>

#include "util/clock.h"

/* The page that a sign-in leads to may come only after the person has handed back. */
#define LANDING_US (15 * SECOND_US)

void tabs_init(struct tabs *self, struct devtools *devtools, struct secrets *secrets,
               struct tabs_listener listener)
{
    *self = (struct tabs){.devtools = devtools, .secrets = secrets, .listener = listener};
    TAILQ_INIT(&self->all);
    TAILQ_INIT(&self->documents);
}

struct tab *tabs_find(const struct tabs *self, unsigned serial)
{
    struct tab *tab;
    TAILQ_FOREACH (tab, &self->all, entry)
        if (tab->serial == serial)
            break;
    return tab;
}

struct tab *tabs_find_target(const struct tabs *self, const char *target)
{
    struct tab *tab;
    TAILQ_FOREACH (tab, &self->all, entry)
        if (strcmp(tab->target, target) == 0 || strcmp(tab->top_frame, target) == 0)
            break;
    return tab;
}

struct document *tabs_find_document(const struct tabs *self, unsigned serial)
{
    struct document *document;
    TAILQ_FOREACH (document, &self->documents, entry)
        if (document->serial == serial)
            break;
    return document;
}

/* The newest come first, since a frame's old document may be reported gone only later. */
struct document *tabs_find_frame(const struct tabs *self, const char *frame)
{
    struct document *document;
    TAILQ_FOREACH (document, &self->documents, entry)
        if (strcmp(document->frame, frame) == 0)
            break;
    return document;
}

void tabs_ask_for_list(struct tabs *self, struct reply *list)
{
    devtools_call(self->devtools, "", "Target.getTargets",
                  json_pack("{s[{ss}]}", "filter", "type", "tab"), list);
}

const json_t *tab_in_list(const struct tab *self, const struct reply *list)
{
    const json_t *entries = json_at(list->result, "targetInfos");
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (strcmp(json_text_at(json_array_get(entries, i), "targetId"), self->target) == 0)
            return json_array_get(entries, i);
    return NULL;
}

/* An older browser does not tell, and then every tab counts. */
bool tab_is_active(const struct tab *self, const struct reply *list)
{
    const json_t *entry = tab_in_list(self, list);
    return entry && self->session[0] && !json_is_false(json_at(entry, "embedderData.tabActive"));
}

struct tab *tabs_choose(const struct tabs *self, const struct reply *list)
{
    struct tab *chosen = NULL;
    struct tab *tab;
    TAILQ_FOREACH (tab, &self->all, entry)
        if (tab_is_active(tab, list) && (!chosen || tab->focus_order > chosen->focus_order))
            chosen = tab;
    return chosen;
}

void tabs_activate(struct tabs *self, struct tab *tab)
{
    tab->focus_order = ++self->last_serial;
    devtools_call(self->devtools, "", "Target.activateTarget",
                  json_pack("{ss}", "targetId", tab->top_frame), NULL);
}

number_t tabs_new_numbers(struct tabs *self, unsigned count)
{
    self->last_number += count;
    return self->last_number - count + 1;
}

json_t *script_parameters(const struct document *document, const char *function, json_t *arguments)
{
    json_t *values = json_array();
    for (size_t i = 0; i < json_array_size(arguments); i++)
        json_array_append_new(values, json_pack("{sO}", "value", json_array_get(arguments, i)));
    json_decref(arguments);
    return json_pack("{so so ss sb}", "functionDeclaration",
                     json_sprintf("(...given) => porthole.%s(...given)", function), "arguments",
                     values, "uniqueContextId", document->context, "awaitPromise", true);
}

void script_call(struct tabs *tabs, const struct document *document, const char *function,
                 json_t *arguments, struct reply *reply)
{
    json_t *parameters = script_parameters(document, function, arguments);
    json_object_set_new(parameters, "returnByValue", json_true());
    devtools_call(tabs->devtools, document->session, "Runtime.callFunctionOn", parameters, reply);
}

json_t *script_result(const struct reply *reply)
{
    return json_at(reply->result, "exceptionDetails") ? NULL
                                                      : json_at(reply->result, "result.value");
}

void tabs_tell_of_privacy(struct tabs *self, const struct document *document)
{
    json_t *since = self->private_since_us
                        ? json_integer((json_int_t)(self->private_since_us / MILLISECOND_US))
                        : json_null();
    script_call(self, document, "setPrivate", json_pack("[o]", since), NULL);
}

void tabs_set_private(struct tabs *self, bool is_private)
{
    if (is_private == (self->private_since_us != 0))
        return;
    self->private_since_us = is_private ? clock_wall_us() : 0;
    self->landing_until_us = is_private ? 0 : clock_now_us() + LANDING_US;
    const struct document *document;
    TAILQ_FOREACH (document, &self->documents, entry)
        tabs_tell_of_privacy(self, document);
    struct tab *tab;
    TAILQ_FOREACH (tab, &self->all, entry)
        tab->is_dialog_private |= is_private;
}

/* A sign-in in a frame or a popup is for the page around it, which may show the name next. */
void tabs_add_secret(struct tabs *self, const struct tab *tab, const struct document *document,
                     const char *value, const char *replaces, bool is_private)
{
    secrets_add(self->secrets, document ? document->origin : tab->origin,
                document ? document->serial : 0, value, replaces, is_private);
    if (!is_private)
        return;
    const struct tab *opener = *tab->opener ? tabs_find_target(self, tab->opener) : NULL;
    secrets_visit(self->secrets, tab->origin);
    if (opener)
        secrets_visit(self->secrets, opener->origin);
}

void tabs_set_origin(struct tabs *self, struct tab *tab, const char *origin)
{
    /* The browser writes :// for a page that has none, such as a blank one or an error's. */
    snprintf(tab->origin, sizeof tab->origin, "%s", *origin == ':' ? "" : origin);
    if (self->private_since_us || clock_now_us() < self->landing_until_us)
        secrets_visit(self->secrets, tab->origin);
}
