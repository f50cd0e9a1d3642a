/* /links */
#include <string.h>

#include "api/api.h"
#include "api/handlers.h"

json_t *describe_link(const struct api_call *call, const struct link *link)
{
    if (!link)
        return json_null();
    const struct link_terms *terms = &link->terms;
    bool is_signed = link_is_signed(link);
    struct buffer url = {0};
    api_put_link_url(call->api, link, &url);
    json_t *description =
        json_pack("{ss ss ss? ss? so so sb sb so sb}", "id", link->id, "role",
                  role_name(terms->role), "key", is_signed ? NULL : link->key, "url",
                  is_signed ? NULL : buffer_text(&url), "expires_at", api_time(terms->expires_us),
                  "label", api_string(terms->label), "single_use", terms->single_use, "used",
                  link->spent, "window", api_id(terms->window), "signed", is_signed);
    buffer_destroy(&url);
    return description;
}

void handle_list_links(struct api_call *call)
{
    stream_end_expired_links(call->stream);
    json_t *list = json_array();
    const struct link *link;
    TAILQ_FOREACH (link, &call->stream->links.all, entry)
        json_array_append_new(list, describe_link(call, link));
    api_answer(call, 200, json_pack("{so}", "links", list));
}

static bool read_terms(struct api_call *call, struct link_terms *terms)
{
    const char *role = api_text(call, "role");
    double ttl_s = api_number(call, "ttl_s");
    *terms = (struct link_terms){

        .label = api_text(call, "label"),
        .expires_us = ttl_s > 0 ? clock_wall_us() + (uint64_t)(ttl_s * SECOND_US) : 0,
        .single_use = api_boolean(call, "single_use", false),
    };
    return role_parse(role, &terms->role) ||
           api_fail(call, 400, "bad_request", "'role' must be \"view\" or \"control\", not \"%s\"",
                    role);
}

void handle_make_link(struct api_call *call)
{
    struct stream *stream = call->stream;
    struct link_terms terms;
    const struct window *window;
    if (!read_terms(call, &terms) || !require_stream(call) || !require_window(call, &window))
        return;
    terms.window = window ? window->id : 0;
    if (!stream->rules.require_auth && (terms.role == ROLE_VIEW || terms.window)) {
        api_fail(call, 409, "auth_off",
                 "this stream lets anyone in without a key, so a link that allows less would "
                 "protect nothing; start the stream with require_auth");
        return;
    }
    if (stream->links.count >= LINKS_MAX) {
        api_fail(
            call, 429, "too_many_links",
            "the stream has %d links, which is the limit; revoke some, and give new ones a ttl_s",
            LINKS_MAX);
        return;
    }
    const struct link *link = stream_add_link(stream, terms, NULL);
    events_add(&stream->events, "link_created",
               FIELDS(text_field("link", link->id), text_field("label", link->terms.label),
                      text_field("role", role_name(link->terms.role))));
    api_answer(call, 201, describe_link(call, link));
}

static bool refuse_unknown(struct api_call *call)
{
    /* The id is not repeated: it may be a key, given by mistake. */
    return api_fail(
        call, 404, "link_not_found",
        "no link has that id; it may have ended already, and GET /links lists the others");
}

/* Given by mistake, it must not end up in the list or the log. */
static bool is_a_secret(const struct api_call *call)
{
    struct digest digest = digest_of(call->id);
    const char *const *standing = call->stream->settings.standing_keys;
    for (int role = ROLE_VIEW; role <= ROLE_CONTROL; role++)
        if (standing[role] && strcmp(standing[role], call->id) == 0)
            return true;
    return links_find_key(&call->stream->links, call->id) ||
           digest_equal(&digest, &call->api->token) ||
           digest_equal(&digest, &call->api->agent_token);
}

/* A signed key may never have been shown here, so any id that could be one is taken. */
static bool start_revoking(struct api_call *call)
{
    struct stream *stream = call->stream;
    struct link *link = links_find_id(&stream->links, call->id);
    if (link && !link_is_signed(link)) {
        stream_revoke_link(stream, link);
        api_answer(call, 204, NULL);
        return false;
    }
    if (!stream->revocations.path || !signed_key_is_id(call->id) || is_a_secret(call))
        return refuse_unknown(call);

    call->noted = revocations_add(&stream->revocations, call->id);
    if (!link && call->noted)
        events_add(&stream->events, "link_revoked",
                   FIELDS(text_field("link", call->id), text_field("label", NULL)));
    for (; link; link = links_find_id(&stream->links, call->id))
        stream_revoke_link(stream, link);
    return call->noted ||
           api_fail(call, 429, "too_many_links",
                    "its viewers are closed but can come back: %d signed links have been revoked "
                    "within a day, which is the limit; change the secret",
                    REVOCATIONS_MAX);
}

void handle_revoke_link(struct api_call *call)
{
    const struct revocations *revocations = &call->stream->revocations;
    if (!call->noted && !start_revoking(call))
        return;
    bool is_tried = revocations->tried >= call->noted;
    if (is_tried && !revocations->failure.text[0])
        api_answer(call, 204, NULL);
    else if (is_tried || call->is_overdue)
        api_fail(call, 507, "not_saved",
                 "the link is revoked, but only until the gateway restarts: %s",
                 is_tried ? revocations->failure.text : "the disk does not answer");
}
