/* access/admission.h: who may come in, and as what. */
#pragma once

#include "access/access.h"
#include "rfb/protocol.h"

enum {
    ADMISSION_MAX_VIEWERS = 1024,
};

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
 * These two judge what someone shows. Whether there is a display, and room, is for the stream to
 * say. The pointers in the result hold until the event loop's next turn.
 *
 * A key is too long to guess, so a right one is always let in, and wrong ones are only told to slow
 * down. A password is not, so after too many wrong ones from a source, its next is not looked at.
 */
struct admission admit(struct access *access, const struct credentials *credentials);
struct admission admit_by_password(struct access *access, struct source source,
                                   const uint8_t challenge[static RFB_CHALLENGE_SIZE],
                                   const uint8_t response[static RFB_CHALLENGE_SIZE]);

/*
 * Gives a page that was admitted its session, which is a new one unless it resumes. With the resume
 * token of a gateway that crashed, it carries on its turn. If there is no room, it is refused.
 */
struct admission admit_page(struct access *access, struct admission admission,
                            const char *resume_token);

/* Counts a key or a token that was wrong, and gives WRONG_KEY or TOO_MANY_TRIES. */
enum verdict admission_note_wrong_key(struct access *access);

/* The cause of a refusal, in words and as a close code. */
const char *verdict_text(enum verdict verdict);
enum close_code verdict_close_code(enum verdict verdict);
