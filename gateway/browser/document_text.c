#include "browser/document_text.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ROUNDS = 5, /* each finds the closed shadow roots of one more level */
    MAX_ADOPTED = 20000,
};

/* A deep serialization is the one call that tells of a node's id, its frame and its closed root. */
static void ask_for_nodes(struct document_text *self, struct tabs *tabs,
                          const struct document *document, const char *function, json_t *arguments)
{
    json_t *parameters = script_parameters(document, function, arguments);
    json_object_set_new(parameters, "serializationOptions",
                        json_pack("{ss s{ss si}}", "serialization", "deep", "additionalParameters",
                                  "includeShadowTree", "all", "maxNodeDepth", 0));
    devtools_call(tabs->devtools, document->session, "Runtime.callFunctionOn", parameters,
                  &self->reply);
}

static void find_listeners(struct document_text *self, struct tabs *tabs,
                           const struct document *document)
{
    devtools_call(
        tabs->devtools, document->session, "DOMDebugger.getEventListeners",
        json_pack("{ss si sb}", "objectId", document->page_object, "depth", -1, "pierce", true),
        &self->reply);
    self->state = TEXT_FINDING_LISTENERS;
}

void document_text_start(struct document_text *self, struct tabs *tabs,
                         const struct document *document, json_t *order)
{
    *self = (struct document_text){
        .document = document->serial, .order = order, .asked = json_object()};
    if (document->page_object[0])
        find_listeners(self, tabs, document);
    else
        ask_for_nodes(self, tabs, document, "document", NULL);
}

static void clear_resolved(struct document_text *self)
{
    for (size_t i = 0; i < self->resolved_count; i++)
        reply_clear(&self->resolved[i]);
    free(self->resolved);
    self->resolved = NULL;
    self->resolved_count = 0;
}

void document_text_destroy(struct document_text *self)
{
    clear_resolved(self);
    reply_clear(&self->reply);
    json_decref(self->order);
    json_decref(self->asked);
    json_decref(self->reading);
}

static void release(struct tabs *tabs, const struct document *document, const json_t *object_id)
{
    if (object_id)
        devtools_call(tabs->devtools, document->session, "Runtime.releaseObject",
                      json_pack("{sO}", "objectId", object_id), NULL);
}

/* Asks for a node as an object of the script's world, unless the script has had it. */
static void resolve(struct document_text *self, struct tabs *tabs, struct document *document,
                    const json_t *node)
{
    char key[24];
    snprintf(key, sizeof key, "%" JSON_INTEGER_FORMAT, json_integer_value(node));
    if (!node || json_object_get(document->adopted, key) || json_object_get(self->asked, key) ||
        self->resolved_count == DOCUMENT_MAX_ADOPTED_AT_ONCE ||
        json_object_size(document->adopted) >= MAX_ADOPTED)
        return;
    json_object_set_new(self->asked, key, json_true());
    if (!self->resolved)
        self->resolved = must_calloc(DOCUMENT_MAX_ADOPTED_AT_ONCE, sizeof *self->resolved);
    devtools_call(
        tabs->devtools, document->session, "DOM.resolveNode",
        json_pack("{sO sI}", "backendNodeId", node, "executionContextId", document->context_number),
        &self->resolved[self->resolved_count++]);
}

/* Listeners are asked for in the page's own world. Asking in ours soon crashes Chromium 156. */
static void resolve_document(struct document_text *self, struct tabs *tabs,
                             const struct document *document)
{
    release(tabs, document, json_at(self->reply.result, "result.objectId"));
    json_t *node = json_at(self->reply.result, "result.deepSerializedValue.value.backendNodeId");
    devtools_call(tabs->devtools, document->session, "DOM.resolveNode",
                  json_pack("{sO?}", "backendNodeId", node), &self->reply);
    self->state = TEXT_RESOLVING_DOCUMENT;
}

static void keep_document(struct document_text *self, struct tabs *tabs, struct document *document)
{
    snprintf(document->page_object, sizeof document->page_object, "%s",
             json_text_at(self->reply.result, "object.objectId"));
    find_listeners(self, tabs, document);
}

static void resolve_listeners(struct document_text *self, struct tabs *tabs,
                              struct document *document)
{
    const json_t *listeners = json_at(self->reply.result, "listeners");
    for (size_t i = 0; i < json_array_size(listeners); i++) {
        const json_t *listener = json_array_get(listeners, i);
        const char *type = json_text_at(listener, "type");
        if (strcmp(type, "click") == 0 || strcmp(type, "mousedown") == 0 ||
            strcmp(type, "pointerdown") == 0 || strcmp(type, "dblclick") == 0)
            resolve(self, tabs, document, json_object_get(listener, "backendNodeId"));
    }
    self->state = TEXT_RESOLVING;
}

/* It is said only once the script has their roots, since a reading may be dropped at any step. */
static void rule_out_hosts(const struct document_text *self, struct tabs *tabs,
                           const struct document *document)
{
    json_t *unknown = json_at(self->reading, "unknown");
    if (json_array_size(unknown) > json_array_size(json_at(self->reading, "frames")))
        script_call(tabs, document, "ruleOutHosts", json_pack("[O]", unknown), NULL);
}

static void adopt_and_read(struct document_text *self, struct tabs *tabs, struct document *document)
{
    json_t *objects = json_array();
    for (size_t i = 0; i < self->resolved_count; i++)
        json_array_append_new(
            objects,
            json_pack("{sO}", "objectId", json_at(self->resolved[i].result, "object.objectId")));
    if (json_array_size(objects) > 0) {
        json_t *parameters = script_parameters(document, "adopt", NULL);
        json_object_set(parameters, "arguments", objects);
        devtools_call(tabs->devtools, document->session, "Runtime.callFunctionOn", parameters,
                      NULL);
    }
    for (size_t i = 0; i < json_array_size(objects); i++)
        release(tabs, document, json_at(json_array_get(objects, i), "objectId"));
    json_decref(objects);
    clear_resolved(self);
    json_object_update(document->adopted, self->asked);
    rule_out_hosts(self, tabs, document);
    script_call(tabs, document, "read", json_pack("[O]", self->order), &self->reply);
    self->state = TEXT_READING;
}

static void find_nodes(struct document_text *self, struct tabs *tabs,
                       const struct document *document)
{
    json_decref(self->reading);
    self->reading = json_incref(script_result(&self->reply));
    json_t *unknown = json_at(self->reading, "unknown");
    self->state = json_array_size(unknown) > 0 ? TEXT_FINDING_NODES : TEXT_DONE;
    if (self->state == TEXT_FINDING_NODES)
        ask_for_nodes(self, tabs, document, "nodes", json_pack("[O]", unknown));
}

static const json_t *node_at(const struct document_text *self, size_t index)
{
    return json_array_get(json_at(self->reply.result, "result.deepSerializedValue.value"), index);
}

static void resolve_roots(struct document_text *self, struct tabs *tabs, struct document *document)
{
    release(tabs, document, json_at(self->reply.result, "result.objectId"));
    size_t first_host = json_array_size(json_at(self->reading, "frames"));
    bool has_roots = false; /* also those that another reading has meanwhile given to the script */
    for (size_t i = first_host; self->rounds < MAX_ROUNDS && node_at(self, i); i++) {
        const json_t *root = json_at(node_at(self, i), "value.shadowRoot.value.backendNodeId");
        has_roots |= root != NULL;
        resolve(self, tabs, document, root);
    }
    self->rounds++;
    self->state = has_roots ? TEXT_RESOLVING : TEXT_DONE;
    if (!has_roots)
        rule_out_hosts(self, tabs, document);
}

static bool is_waiting(const struct document_text *self)
{
    for (size_t i = 0; i < self->resolved_count; i++)
        if (self->resolved[i].state == REPLY_AWAITED)
            return true;
    return self->reply.state == REPLY_AWAITED;
}

bool document_text_advance(struct document_text *self, struct tabs *tabs)
{
    struct document *document = tabs_find_document(tabs, self->document);
    if (!document) {
        json_decref(self->reading);
        self->reading = NULL;
        self->state = TEXT_DONE;
    }
    while (self->state != TEXT_DONE && !is_waiting(self)) {
        if (self->state == TEXT_FINDING_DOCUMENT)
            resolve_document(self, tabs, document);
        else if (self->state == TEXT_RESOLVING_DOCUMENT)
            keep_document(self, tabs, document);
        else if (self->state == TEXT_FINDING_LISTENERS)
            resolve_listeners(self, tabs, document);
        else if (self->state == TEXT_RESOLVING)
            adopt_and_read(self, tabs, document);
        else if (self->state == TEXT_READING)
            find_nodes(self, tabs, document);
        else
            resolve_roots(self, tabs, document);
    }
    return self->state == TEXT_DONE;
}

const char *document_text_frame(const struct document_text *self, size_t index)
{
    return json_text_at(node_at(self, index), "value.frameId");
}
