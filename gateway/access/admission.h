/* access/admission.h: who may come in, and as what. */
#pragma once

#include "access/sessions.h"
#include "rfb/protocol.h"
#include "util/throttle.h"

enum {
    ADMISSION_MAX_VIEWERS = 1024,
    ADMISSION_MAX_UNPROVEN = 64, /* viewers that have yet to give their password */
};

struct stream;

/* What someone shows. Each may be NULL. */
struct credentials {
    const char *key;
    const char *ticket;
    const char *resume_token;
    bool may_use_password; /* with none of those, it may be asked for the VNC password */
};

enum verdict {
    ADMITTED,
    ASK_FOR_PASSWORD,
    NO_STREAM,
    NO_DISPLAY,
    NO_ROOM,
    WRONG_KEY,
    EXPIRED_KEY, /* only of a signed key can that be told */
    REVOKED_KEY,
    TOO_MANY_TRIES,
};

struct admission {
    enum verdict verdict;
    struct link *link;       /* NULL where no key is needed */
    struct session *session; /* of the ticket or the resume token */
};

/*
 * Both count for the whole gateway, since behind a proxy everyone has one address. A key is too
 * long to guess, so a right one is always let in, and wrong ones are only told to slow down. A
 * password is not, so once there have been too many wrong ones, none is even looked at.
 */
struct admission_throttles {
    struct throttle wrong_keys;
    struct throttle wrong_passwords;
};

struct admission_throttles admission_throttles(void);

/* The pointers hold until the event loop's next turn. */
struct admission admit(struct stream *stream, const struct credentials *credentials);
struct admission admit_by_password(struct stream *stream,
                                   const uint8_t challenge[static RFB_CHALLENGE_SIZE],
                                   const uint8_t response[static RFB_CHALLENGE_SIZE]);

/* For a key or a token that was wrong: WRONG_KEY or TOO_MANY_TRIES. */
enum verdict admission_note_wrong_key(struct stream *stream);

/* The cause of a refusal, in words. */
const char *verdict_text(enum verdict verdict);
enum close_code verdict_close_code(enum verdict verdict);

enum role admitted_role(const struct stream *stream, const struct link *link);
