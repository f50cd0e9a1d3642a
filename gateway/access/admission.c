#include "access/admission.h"

#include <openssl/crypto.h>

#include "encode/libvnc_encoder.h"
#include "util/log.h"

enum verdict admission_note_wrong_key(struct access *access)
{
    access->refused_keys++;
    return throttle_try(&access->wrong_keys, clock_now_us()) ? WRONG_KEY : TOO_MANY_TRIES;
}

static struct session *find_session(struct access *access, const struct credentials *credentials)
{
    if (credentials->ticket)
        return sessions_redeem_ticket(&access->sessions, credentials->ticket);
    const char *token = credentials->resume_token;
    if (!token)
        return NULL;
    struct session *session = sessions_find_resume_token(&access->sessions, token);
    if (!session && credentials->key)
        session = sessions_find_spent_key(&access->sessions, credentials->key, token);
    return session;
}

static struct admission admit_signed(struct access *access, const char *key)
{
    struct claims claims;
    struct error error;
    enum signed_key_result result =
        signed_key_read(access->settings.signer, key, clock_wall_us(), &claims, &error);
    if (result == SIGNED_KEY_GOOD && !revocations_have(&access->revocations, claims.id)) {
        struct link_terms terms = {.role = access->situation->stream.view_only ? ROLE_VIEW
                                                                               : claims.role,
                                   .label = claims.label[0] ? claims.label : NULL,
                                   .expires_us = claims.expires_us,
                                   .window = claims.window,
                                   .allows_files = claims.allows_files};
        return (struct admission){ADMITTED,
                                  links_add_signed(&access->links, &terms, claims.id, key), NULL};
    }
    if (!access->situation->stream.require_auth)
        return (struct admission){.verdict = ADMITTED};
    enum verdict verdict = admission_note_wrong_key(access);
    if (verdict == WRONG_KEY && result == SIGNED_KEY_UNUSABLE)
        log_warning("a signed link was refused: %s", error.text);
    if (result == SIGNED_KEY_GOOD || result == SIGNED_KEY_EXPIRED)
        verdict = result == SIGNED_KEY_GOOD ? REVOKED_KEY : EXPIRED_KEY;
    return (struct admission){.verdict = verdict};
}

struct admission admit(struct access *access, const struct credentials *credentials)
{
    if (!access->is_open)
        return (struct admission){.verdict = NO_STREAM};
    access_end_expired_links(access);

    struct admission admission = {ADMITTED, NULL, find_session(access, credentials)};
    if (admission.session)
        admission.link = admission.session->link;
    else if (credentials->key)
        admission.link = links_find_key(&access->links, credentials->key);

    if (!admission.session && !admission.link && credentials->key)
        return admit_signed(access, credentials->key);
    if (admission.link || !access->situation->stream.require_auth)
        return admission;
    if (credentials->ticket || credentials->resume_token)
        return (struct admission){.verdict = admission_note_wrong_key(access)};
    if (credentials->may_use_password)
        return (struct admission){.verdict = ASK_FOR_PASSWORD};
    return (struct admission){.verdict = WRONG_KEY};
}

struct admission admit_page(struct access *access, struct admission admission,
                            const char *resume_token)
{
    if (admission.verdict != ADMITTED)
        return admission;
    struct session *session = admission.session
                                  ? admission.session
                                  : sessions_add(&access->sessions, admission.link, resume_token);
    if (session)
        session->person = turns_claim(access->turns, session_person(session));
    return (struct admission){session ? ADMITTED : NO_ROOM, admission.link, session};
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

struct admission admit_by_password(struct access *access, struct source source,
                                   const uint8_t challenge[static RFB_CHALLENGE_SIZE],
                                   const uint8_t response[static RFB_CHALLENGE_SIZE])
{
    uint64_t now_us = clock_now_us();
    if (!guesses_allow(&access->wrong_passwords, source, now_us))
        return (struct admission){.verdict = TOO_MANY_TRIES};

    struct link *link = find_by_password(&access->links, challenge, response);
    if (link)
        return (struct admission){.verdict = ADMITTED, .link = link};
    access->refused_keys++;
    guesses_note_wrong(&access->wrong_passwords, source, now_us);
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
