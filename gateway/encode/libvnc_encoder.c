#include "encode/libvnc_encoder.h"

#include <errno.h>
#include <rfb/rfb.h>
#include <sys/mman.h>
#include <sys/socket.h>

struct libvnc_encoder {
    rfbScreenInfoPtr screen;
    int greeting_fds[2]; /* the socket that every session is born on */
    int output_fd;
};

struct libvnc_session {
    struct libvnc_encoder *libvnc;
    rfbClientPtr client;
    struct rfb_format format; /* the one that the client's tables are for */
    unsigned references;
};

static rfbPixelFormat to_library_format(const struct rfb_format *format)
{
    return (rfbPixelFormat){
        .bitsPerPixel = format->bits_per_pixel,
        .depth = format->depth,
        .bigEndian = format->big_endian,
        .trueColour = true,
        .redMax = format->channels[0].max,
        .greenMax = format->channels[1].max,
        .blueMax = format->channels[2].max,
        .redShift = format->channels[0].shift,
        .greenShift = format->channels[1].shift,
        .blueShift = format->channels[2].shift,
    };
}

struct libvnc_encoder *libvnc_encoder_new(struct error *error)
{
    struct libvnc_encoder *self = must_calloc(1, sizeof *self);
    self->output_fd = memfd_create("porthole-libvnc", MFD_CLOEXEC);

    /* rfbNewClient waits 100 ms for a WebSocket greeting, unless it can peek at this one. */
    if (self->output_fd < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, self->greeting_fds) <
            0 ||
        write(self->greeting_fds[1], "RFB ", 4) < 0) {
        error_set(error, "cannot set up libvncserver: %s", strerror(errno));
        free(self);
        return NULL;
    }
    rfbLogEnable(FALSE);
    self->screen = must_have(rfbGetScreen(NULL, NULL, FRAME_MAX_SIDE, FRAME_MAX_SIDE, 8, 3, 4));
    self->screen->serverFormat = to_library_format(&rfb_native_format);
    self->screen->cursor = NULL;
    return self;
}

void libvnc_encoder_free(struct libvnc_encoder *self)
{
    rfbScreenCleanup(self->screen);
    close(self->greeting_fds[0]);
    close(self->greeting_fds[1]);
    close(self->output_fd);
    free(self);
}

struct libvnc_session *libvnc_session_new(struct libvnc_encoder *libvnc)
{
    rfbClientPtr client = must_have(rfbNewClient(libvnc->screen, libvnc->greeting_fds[0]));
    char version[sz_rfbProtocolVersionMsg];
    recv(libvnc->greeting_fds[1], version, sizeof version, 0); /* or the socket would fill up */
    client->sock = libvnc->output_fd;
    client->zlibCompressLevel = 1;

    struct libvnc_session *self = must_calloc(1, sizeof *self);
    *self = (struct libvnc_session){libvnc, client, rfb_native_format, 1};
    return self;
}

struct libvnc_session *libvnc_session_ref(struct libvnc_session *self)
{
    self->references++;
    return self;
}

void libvnc_session_unref(struct libvnc_session *self)
{
    if (!self || --self->references > 0)
        return;
    self->client->sock = RFB_INVALID_SOCKET; /* or it would close the shared file */
    rfbClientConnectionGone(self->client);
    free(self);
}

static bool send_box(rfbClientPtr client, box_t box, enum rfb_encoding encoding, unsigned *count)
{
    int width = box_width(box);
    int height = box_height(box);
    *count +=
        encoding == RFB_ENCODING_ZLIB ? (unsigned)howmany(height, ZLIB_MAX_SIZE(width) / width) : 1;
    client->preferredEncoding = encoding;

    switch (encoding) {
    case RFB_ENCODING_RRE:
        return rfbSendRectEncodingRRE(client, box.x1, box.y1, width, height);
    case RFB_ENCODING_HEXTILE:
        return rfbSendRectEncodingHextile(client, box.x1, box.y1, width, height);
    case RFB_ENCODING_ZLIB:
        return rfbSendRectEncodingZlib(client, box.x1, box.y1, width, height);
    case RFB_ENCODING_ZRLE:
        return rfbSendRectEncodingZRLE(client, box.x1, box.y1, width, height);
    default:
        return rfbSendRectEncodingRaw(client, box.x1, box.y1, width, height);
    }
}

static bool take_output(int fd, struct buffer *out)
{
    off_t size = lseek(fd, 0, SEEK_CUR);
    return size >= 0 && pread(fd, buffer_extend(out, (size_t)size), (size_t)size, 0) == size &&
           lseek(fd, 0, SEEK_SET) == 0;
}

void libvnc_encode(struct libvnc_session *self, const struct frame *frame, box_t box,
                   enum rfb_encoding encoding, const struct rfb_format *format, struct rects *out)
{
    rfbClientPtr client = self->client;
    if (!rfb_format_equal(&self->format, format)) {
        self->format = *format;
        client->format = to_library_format(format);
        rfbSetTranslateFunction(client);
    }
    client->screen->frameBuffer = (char *)frame->pixels;
    client->screen->paddedWidthInBytes = frame->width * (int)sizeof *frame->pixels;

    /* The format was checked and the file is in memory, so only a lack of that can fail here. */
    if (!send_box(client, box, encoding, &out->count) || !rfbSendUpdateBuf(client) ||
        !take_output(self->libvnc->output_fd, &out->bytes))
        must_have(NULL);
}

bool libvnc_answer_challenge(const uint8_t challenge[static RFB_CHALLENGE_SIZE],
                             const char *password, uint8_t response[static RFB_CHALLENGE_SIZE])
{
    memcpy(response, challenge, RFB_CHALLENGE_SIZE);
    rfbEncryptBytes(response, (char *)password);
    /* It does not say when its cipher fails, and an echo of the challenge must never pass. */
    return memcmp(response, challenge, RFB_CHALLENGE_SIZE) != 0;
}
