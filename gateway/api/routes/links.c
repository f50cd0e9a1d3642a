/* api/routes/links.c: /links. */

#include "api/routes/handlers.h"
#include "api/routes/recordings.h"

#define REPLAY_TTL_S (24 * 3600)

void handle_list_links(struct api_call *call)
{
    access_end_expired_links(call->parts->access);
    json_t *list = json_array();
    const struct link *link;
    TAILQ_FOREACH (link, &access_links(call->parts->access)->all, entry)
        json_array_append_new(list, describe_link(call->parts, link));
    TAILQ_FOREACH (link, &access_replay_links(call->parts->access)->all, entry)
        json_array_append_new(list, describe_link(call->parts, link));
    api_answer(call, 200, json_pack("{so}", "links", list));
}

static bool read_terms(struct api_call *call, struct link_terms *terms)
{
    const char *role = api_text(call, "role");
    const char *recording = api_text(call, "recording");
    double ttl_s = api_number_or(call, "ttl_s", recording ? REPLAY_TTL_S : 0);
    *terms = (struct link_terms){
        .label = api_text(call, "label"),
        .expires_us = ttl_s > 0 ? clock_wall_us() + (uint64_t)(ttl_s * SECOND_US) : 0,
        .single_use = api_boolean(call, "single_use", false),
        .allows_files = api_boolean(call, "files", false),
        .recording = recording,
    };
    if (!role_parse(role, &terms->role))
        return api_fail(call, 400, "bad_request",
                        "'role' must be \"view\" or \"control\", not \"%s\"", role);
    if (recording && (terms->role != ROLE_VIEW || terms->single_use || terms->allows_files ||
                      api_number(call, "window")))
        return api_fail(call, 400, "bad_request",
                        "a link to a recording has the role \"view\", and no 'single_use', 'files' "
                        "or 'window'");
    if (terms->allows_files && terms->role != ROLE_CONTROL)
        return api_fail(call, 400, "bad_request",
                        "'files' needs the role \"control\", since only a driver moves files");
    return !terms->allows_files || require_feature(call, RIGHT_WRITE_FILES);
}

static bool require_target(struct api_call *call, struct link_terms *terms)
{
    const struct window *window;
    if (terms->recording)
        return require_recording(call, terms->recording) != NULL;
    if (!require_stream(call) || !require_window(call, &window))
        return false;
    terms->window = window ? window->id : 0;
    return stream_status(call->parts->stream).rules.require_auth ||
           (terms->role != ROLE_VIEW && !terms->window) ||
           api_fail(call, 409, "auth_off",
                    "this stream lets anyone in without a key, so a link that allows less would "
                    "protect nothing; start the stream with require_auth");
}

void handle_make_link(struct api_call *call)
{
    struct link_terms terms;
    if (!read_terms(call, &terms) || !require_target(call, &terms))
        return;
    const struct link *link = access_add_link(call->parts->access, terms);
    if (link)
        api_answer(call, 201, describe_link(call->parts, link));
    else
        api_fail(call, 429, "too_many_links",
                 "%s %d links, which is the limit; revoke some, and give new ones a ttl_s",
                 terms.recording ? "the recordings have" : "the stream has", LINKS_MAX);
}

/* Revokes the link. Returns whether the call is to wait for the revoked list to be saved. */
static bool start_revoking(struct api_call *call)
{
    enum revocation result = access_revoke_link(call->parts->access, call->id, &call->noted);
    if (result == REVOKED)
        api_answer(call, 204, NULL);
    else if (result == NOT_A_LINK) /* the id is not repeated: it may be a key, given by mistake */
        api_fail(call, 404, "link_not_found",
                 "no link has that id; it may have ended already, and GET /links lists the others");
    else if (result == REVOKED_NOT_LISTED)
        api_fail(call, 429, "too_many_links",
                 "its viewers are closed but can come back: %d signed links have been revoked "
                 "within a day, which is the limit; change the secret",
                 REVOCATIONS_MAX);
    return result == REVOKED_ONCE_SAVED;
}

void handle_revoke_link(struct api_call *call)
{
    if (!call->noted && !start_revoking(call))
        return;
    const char *failure;
    bool is_tried = access_has_saved(call->parts->access, call->noted, &failure);
    if (is_tried && !*failure)
        api_answer(call, 204, NULL);
    else if (is_tried || call->is_overdue)
        api_fail(call, 507, "not_saved",
                 "the link is revoked, but only until the gateway restarts: %s",
                 is_tried ? failure : "the disk does not answer");
}
