#include "api/core/describe.h"

static json_t *describe_field(const struct field *field)
{
    switch (field->kind) {
    case FIELD_NUMBER:
        return json_integer(field->number);
    case FIELD_BOOLEAN:
        return json_boolean(field->number);
    default:
        return api_string(field->text);
    }
}

json_t *describe_event(const struct event *event)
{
    json_t *description =
        json_pack("{sn so ss}", "seq", "time", api_time(event->wall_us), "type", event->type);
    for (const struct field *field = event->fields; field->name; field++)
        json_object_set_new(description, field->name, describe_field(field));
    return description;
}

json_t *describe_request(const struct request *request)
{
    if (!request)
        return json_null();
    return json_pack("{ss ss ss sb ss?}", "id", request->id, "state",
                     request_state_name(request->state), "reason", request->reason, "private",
                     request->is_private, "cause", request->cause);
}

void describe_link_url(const struct api_parts *parts, const struct link *link, struct buffer *out)
{
    url_put_folder(out, &parts->public_url);
    if (stream_status(parts->stream).rules.require_auth ||
        link != access_links(parts->access)->standing[ROLE_CONTROL]) {
        buffer_printf(out, "%s#key=", link->terms.recording ? "replay.html" : "");
        url_put_escaped(out, link->key);
    }
}

json_t *describe_link(const struct api_parts *parts, const struct link *link)
{
    if (!link)
        return json_null();
    const struct link_terms *terms = &link->terms;
    bool is_signed = link_is_signed(link);
    struct buffer url = {0};
    describe_link_url(parts, link, &url);
    json_t *description =
        json_pack("{ss ss ss? ss? so so sb sb so sb}", "id", link->id, "role",
                  role_name(terms->role), "key", is_signed ? NULL : link->key, "url",
                  is_signed ? NULL : buffer_text(&url), "expires_at", api_time(terms->expires_us),
                  "label", api_string(terms->label), "single_use", terms->single_use, "used",
                  link->spent, "window", api_id(terms->window), "signed", is_signed);
    if (parts->files)
        json_object_set_new(description, "files", json_boolean(terms->allows_files));
    if (parts->recorder)
        json_object_set_new(description, "recording", api_string(terms->recording));
    buffer_destroy(&url);
    return description;
}

json_t *describe_title(const struct api_parts *parts, const struct window *window)
{
    if (!parts->browser || !window->pid || window->pid != (uint32_t)browser_pid(parts->browser))
        return api_string(window->title);
    struct buffer redacted = secrets_redact_title(&parts->browser->secrets, window->title);
    json_t *title = api_string(buffer_text(&redacted));
    buffer_destroy(&redacted);
    return title;
}
