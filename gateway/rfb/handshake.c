#include "rfb/handshake.h"

#include <ctype.h>

#include "rfb/messages.h"

static const char greeting[] = "RFB 003.008\n";
enum {
    VERSION_SIZE = sizeof greeting - 1,
    APPLE_MINOR_VERSION = 889,
};

void rfb_handshake_init(struct rfb_handshake *self, struct buffer *out)
{
    *self = (struct rfb_handshake){
        .state = RFB_AWAIT_VERSION, .minor_version = 3, .security = RFB_SECURITY_NONE};
    buffer_put(out, greeting, VERSION_SIZE);
}

void rfb_handshake_judge(struct rfb_handshake *self, enum rfb_security_result result,
                         const char *reason, struct buffer *out)
{
    bool has_no_number = result == RFB_SECURITY_TOO_MANY_TRIES && self->minor_version != 3;
    buffer_put_u32(out, has_no_number ? RFB_SECURITY_FAILED : result);
    if (result == RFB_SECURITY_OK)
        self->state = RFB_AWAIT_CLIENT_INIT;
    else if (self->minor_version == 8)
        rfb_write_text(out, reason);
}

static void start_security(struct rfb_handshake *self, struct buffer *out)
{
    if (self->security == RFB_SECURITY_PASSWORD) {
        buffer_put(out, self->challenge, sizeof self->challenge);
        self->state = RFB_AWAIT_RESPONSE;
    } else if (self->minor_version == 8 && !self->is_apple) {
        rfb_handshake_judge(self, RFB_SECURITY_OK, NULL, out);
    } else {
        self->state = RFB_AWAIT_CLIENT_INIT;
    }
}

/* Writes that there are no security types, and why. Returns false. */
static bool refuse(const struct rfb_handshake *self, const char *reason, struct buffer *out,
                   struct error *error)
{
    buffer_put(out, "\0\0\0\0", self->minor_version == 3 ? 4 : 1);
    rfb_write_text(out, reason);
    return error_set(error, "%s", reason);
}

static bool on_version(struct rfb_handshake *self, struct buffer *out, struct error *error)
{
    const uint8_t *text = self->store;
    if (memcmp(text, "RFB 003.", 8) != 0 || !isdigit(text[8]) || !isdigit(text[9]) ||
        !isdigit(text[10]) || text[11] != '\n')
        return refuse(self, "the viewer did not answer with an RFB 3.x version", out, error);

    /*
     * Some viewers claim an unpublished version. The protocol says to take that as 3.3, but those
     * above 3.8 wait for its list of security types, which libvncserver gives them.
     */
    int minor = (text[8] - '0') * 100 + (text[9] - '0') * 10 + (text[10] - '0');
    self->minor_version = minor < 7 ? 3 : MIN(minor, 8);
    self->is_apple = minor == APPLE_MINOR_VERSION;

    if (self->refusal)
        return refuse(self, self->refusal, out, error);
    if (self->minor_version == 3) {
        buffer_put_u32(out, self->security);
        start_security(self, out);
    } else {
        buffer_put_u8(out, 1);
        buffer_put_u8(out, self->security);
        self->state = RFB_AWAIT_SECURITY;
    }
    return true;
}

static bool on_security(struct rfb_handshake *self, struct buffer *out, struct error *error)
{
    if (self->store[0] != self->security) {
        error_set(error, "security type %u was not offered", self->store[0]);
        rfb_handshake_judge(self, RFB_SECURITY_FAILED, error->text, out);
        return false;
    }
    start_security(self, out);
    return true;
}

enum rfb_handshake_result rfb_handshake_read(struct rfb_handshake *self, struct rfb_input *input,
                                             struct buffer *out, struct error *error)
{
    static const size_t sizes[] = {
        [RFB_AWAIT_VERSION] = VERSION_SIZE,
        [RFB_AWAIT_SECURITY] = 1,
        [RFB_AWAIT_RESPONSE] = RFB_CHALLENGE_SIZE,
        [RFB_AWAIT_CLIENT_INIT] = 1,
    };
    while (rfb_input_gather(input, self->store, &self->stored, sizes[self->state])) {
        self->stored = 0;
        switch (self->state) {
        case RFB_AWAIT_VERSION:
            if (!on_version(self, out, error))
                return RFB_HANDSHAKE_FAILED;
            break;
        case RFB_AWAIT_SECURITY:
            if (!on_security(self, out, error))
                return RFB_HANDSHAKE_FAILED;
            /* Without a password, it wants no result and sends no ClientInit. */
            if (self->is_apple && self->security == RFB_SECURITY_NONE)
                return RFB_HANDSHAKE_DONE;
            break;
        case RFB_AWAIT_RESPONSE:
            return RFB_HANDSHAKE_PASSWORD;
        case RFB_AWAIT_CLIENT_INIT: /* its one flag asks to evict the others, which no viewer may */
            return RFB_HANDSHAKE_DONE;
        }
    }
    return RFB_HANDSHAKE_NOT_YET;
}
