#include "access/admission.h"

#include <openssl/crypto.h>

#include "stream/stream.h"
#include "util/log.h"

struct admission_throttles admission_throttles(void)
{
    return (struct admission_throttles){
        .wrong_keys = {.interval_us = SECOND_US / 2, .burst = 20},
        /* A typist's few mistakes; then 43,200 a day, against 2 * 10^14 passwords. */
        .wrong_passwords = {.interval_us = 2 * SECOND_US, .burst = 5},
    };
}

enum verdict admission_note_wrong_key(struct stream *stream)
{
    stream->metrics.refused_keys++;
    return throttle_try(&stream->throttles.wrong_keys, clock_now_us()) ? WRONG_KEY : TOO_MANY_TRIES;
}

/* A page that resumes takes the place of the connection that it lost. */
static struct admission with_room(const struct stream *stream, struct admission admission)
{
    bool replaces_viewer = admission.session && admission.session->viewer;
    if (!stream->display->is_open)
        admission.verdict = NO_DISPLAY;
    else if (stream->viewer_count >= ADMISSION_MAX_VIEWERS && !replaces_viewer)
        admission.verdict = NO_ROOM;
    return admission;
}

static struct session *find_session(struct stream *stream, const struct credentials *credentials)
{
    if (credentials->ticket)
        return sessions_redeem_ticket(&stream->sessions, credentials->ticket);
    if (credentials->resume_token)
        return sessions_find_resume_token(&stream->sessions, credentials->resume_token);
    return NULL;
}

static struct admission admit_signed(struct stream *stream, const char *key)
{
    struct claims claims;
    struct error error;
    enum signed_key_result result =
        signed_key_read(stream->settings.signer, key, clock_wall_us(), &claims, &error);
    if (result == SIGNED_KEY_GOOD && !revocations_have(&stream->revocations, claims.id)) {
        struct link_terms terms = {.role = stream->rules.view_only ? ROLE_VIEW : claims.role,
                                   .label = claims.label[0] ? claims.label : NULL,
                                   .expires_us = claims.expires_us,
                                   .window = claims.window};
        return with_room(
            stream, (struct admission){
                        ADMITTED, links_add_signed(&stream->links, &terms, claims.id, key), NULL});
    }
    if (!stream->rules.require_auth)
        return with_room(stream, (struct admission){.verdict = ADMITTED});
    enum verdict verdict = admission_note_wrong_key(stream);
    if (verdict == WRONG_KEY && result == SIGNED_KEY_UNUSABLE)
        log_warning("a signed link was refused: %s", error.text);
    if (result == SIGNED_KEY_GOOD || result == SIGNED_KEY_EXPIRED)
        verdict = result == SIGNED_KEY_GOOD ? REVOKED_KEY : EXPIRED_KEY;
    return (struct admission){.verdict = verdict};
}

struct admission admit(struct stream *stream, const struct credentials *credentials)
{
    if (!stream->running)
        return (struct admission){.verdict = NO_STREAM};
    stream_end_expired_links(stream);

    struct admission admission = {ADMITTED, NULL, find_session(stream, credentials)};
    if (admission.session)
        admission.link = admission.session->link;
    else if (credentials->key)
        admission.link = links_find_key(&stream->links, credentials->key);

    if (!admission.session && !admission.link && credentials->key)
        return admit_signed(stream, credentials->key);
    if (admission.link || !stream->rules.require_auth)
        return with_room(stream, admission);
    if (credentials->ticket || credentials->resume_token)
        return (struct admission){.verdict = admission_note_wrong_key(stream)};
    if (credentials->may_use_password)
        return with_room(stream, (struct admission){.verdict = ASK_FOR_PASSWORD});
    return (struct admission){.verdict = WRONG_KEY};
}

static struct link *find_by_password(const struct links *links, const uint8_t *challenge,
                                     const uint8_t *response)
{
    struct link *found = NULL;
    struct link *link;
    TAILQ_FOREACH (link, &links->all, entry) {
        uint8_t expected[RFB_CHALLENGE_SIZE];
        if (!link_is_signed(link) && libvnc_answer_challenge(challenge, link->key, expected) &&
            CRYPTO_memcmp(expected, response, sizeof expected) == 0 && link_is_open(link))
            found = link;
    }
    return found;
}

struct admission admit_by_password(struct stream *stream,
                                   const uint8_t challenge[static RFB_CHALLENGE_SIZE],
                                   const uint8_t response[static RFB_CHALLENGE_SIZE])
{
    struct throttle *throttle = &stream->throttles.wrong_passwords;
    uint64_t now_us = clock_now_us();
    if (throttle_wait_us(throttle, now_us) > 0)
        return (struct admission){.verdict = TOO_MANY_TRIES};

    struct link *link = find_by_password(&stream->links, challenge, response);
    if (link)
        return with_room(stream, (struct admission){.verdict = ADMITTED, .link = link});
    stream->metrics.refused_keys++;
    throttle_use(throttle, now_us);
    return (struct admission){.verdict = WRONG_KEY};
}

const char *verdict_text(enum verdict verdict)
{
    _Static_assert(ADMISSION_MAX_VIEWERS == 1024, "the text names it");
    static const char *const texts[] = {
        [NO_STREAM] = "no stream is running",
        [NO_DISPLAY] = "the display is away",
        [NO_ROOM] = "the stream is full: it has 1024 viewers",
        [WRONG_KEY] = "the key is missing, wrong, or no longer valid",
        [EXPIRED_KEY] = "link expired",
        [REVOKED_KEY] = "link revoked",
        [TOO_MANY_TRIES] = "too many wrong keys have been tried; wait a few seconds",
    };
    return texts[verdict];
}

enum close_code verdict_close_code(enum verdict verdict)
{
    if (verdict == WRONG_KEY || verdict == TOO_MANY_TRIES)
        return CLOSE_WRONG_KEY;
    if (verdict == EXPIRED_KEY || verdict == REVOKED_KEY)
        return verdict == EXPIRED_KEY ? CLOSE_LINK_EXPIRED : CLOSE_LINK_REVOKED;
    return verdict == NO_DISPLAY ? CLOSE_DISPLAY_LOST : CLOSE_TRY_LATER;
}

enum role admitted_role(const struct stream *stream, const struct link *link)
{
    if (stream->rules.view_only)
        return ROLE_VIEW;
    return link ? link->terms.role : ROLE_CONTROL;
}
