/*
 * encode/libvnc_encoder.h: Raw, RRE, Hextile, Zlib and ZRLE in any pixel format, by libvncserver.
 *
 * The library serves as an encoder alone and never sees a viewer's bytes. It writes to what it
 * takes for the viewer's socket, which is a file in memory.
 */
#pragma once

#include "rfb/format.h"
#include "rfb/protocol.h"
#include "rfb/rects.h"
#include "screen/frame.h"
#include "util/error.h"

struct libvnc_encoder;

/* One viewer's zlib streams, which run on from one update to the next. */
struct libvnc_session;

/* Sets up libvncserver. Call it early: the library aborts on a descriptor of 1024 or more. */
struct libvnc_encoder *libvnc_encoder_new(struct error *error);
void libvnc_encoder_free(struct libvnc_encoder *self);

/* Sessions are made, referenced and released on the event loop's thread only. */
struct libvnc_session *libvnc_session_new(struct libvnc_encoder *libvnc);
struct libvnc_session *libvnc_session_ref(struct libvnc_session *self);
void libvnc_session_unref(struct libvnc_session *self);

/* Encodes a box for one viewer. Any thread may call it, but one at a time among all sessions. */
void libvnc_encode(struct libvnc_session *self, const struct frame *frame, box_t box,
                   enum rfb_encoding encoding, const struct rfb_format *format, struct rects *out);

/*
 * Computes the response of a viewer that knows the password, of which only the first eight
 * characters count. Returns false for the few passwords that make a weak DES key.
 */
bool libvnc_answer_challenge(const uint8_t challenge[static RFB_CHALLENGE_SIZE],
                             const char *password, uint8_t response[static RFB_CHALLENGE_SIZE]);

/* Whether libvncserver writes this encoding, for one viewer at a time. Ours are shared by all. */
static inline bool libvnc_writes(enum rfb_encoding encoding)
{
    return encoding == RFB_ENCODING_RAW || encoding == RFB_ENCODING_RRE ||
           encoding == RFB_ENCODING_HEXTILE || encoding == RFB_ENCODING_ZLIB ||
           encoding == RFB_ENCODING_ZRLE;
}
