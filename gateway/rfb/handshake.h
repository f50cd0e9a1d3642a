/* rfb/handshake.h: from the version greeting to ClientInit, in RFB 3.3, 3.7 and 3.8. */
#pragma once

#include "rfb/input.h"
#include "rfb/protocol.h"
#include "util/buffer.h"
#include "util/error.h"

enum rfb_handshake_result {
    RFB_HANDSHAKE_NOT_YET,
    RFB_HANDSHAKE_PASSWORD, /* the response is in `store`; the caller calls rfb_handshake_judge */
    RFB_HANDSHAKE_DONE,     /* the caller sends ServerInit */
    RFB_HANDSHAKE_FAILED,
};

struct rfb_handshake {
    enum {
        RFB_AWAIT_VERSION,
        RFB_AWAIT_SECURITY,
        RFB_AWAIT_RESPONSE,
        RFB_AWAIT_CLIENT_INIT,
    } state;
    int minor_version;   /* the handshake that is followed: 3, 7 or 8 */
    bool is_apple;       /* the viewer of macOS */
    const char *refusal; /* if set, the viewer is told this and no more */
    enum rfb_security security;
    uint8_t challenge[RFB_CHALLENGE_SIZE];
    uint8_t store[RFB_CHALLENGE_SIZE];
    size_t stored;
};

/*
 * Starts a handshake and writes the greeting. The caller may then set `refusal`, or `security`
 * and a random `challenge`.
 */
void rfb_handshake_init(struct rfb_handshake *self, struct buffer *out);

/*
 * Writes the result of the security check. `reason` says why it failed, for the viewers that can be
 * told in words.
 */
void rfb_handshake_judge(struct rfb_handshake *self, enum rfb_security_result result,
                         const char *reason, struct buffer *out);

/*
 * Advances the handshake with the viewer's bytes, and takes none beyond the handshake's own. The
 * caller sends what is written to `out`, also after a failure.
 */
enum rfb_handshake_result rfb_handshake_read(struct rfb_handshake *self, struct rfb_input *input,
                                             struct buffer *out, struct error *error);
