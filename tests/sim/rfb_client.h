/* A person's RFB client. It shows the oracle whatever it decodes. */
#pragma once

#include <setjmp.h>

#include "decoder.h"
#include "wire.h"

struct rfb_client {
    struct wire *wire; /* NULL while it is not connected */
    enum {
        AWAITS_VERSION,
        AWAITS_SECURITY,
        AWAITS_VERDICT,
        AWAITS_SERVER_INIT,
        IS_WATCHING,
    } phase;
    bool has_images; /* the gateway has said that it carries them */
    bool is_continuous;
    box_t asked_for;
    uint64_t sent;       /* bytes */
    struct buffer inbox; /* that are not a whole message yet */
    struct decoder decoder;
    jmp_buf cut_short;

    unsigned excluded;         /* as in struct packet, of the latest */
    unsigned excluded_updates; /* in that epoch */
    unsigned resizes_asked;    /* each of which is answered with an update */

    unsigned era;          /* as in struct packet, of the latest */
    bool has_ended_update; /* in that era, so that the next one began in it */
    unsigned text_era;     /* in which its text decoder last forgot everything */
};

void rfb_client_start(struct rfb_client *self, struct wire *wire);

/* Hangs up. Does nothing if it is not connected. */
void rfb_client_stop(struct rfb_client *self);
void rfb_client_receive(struct rfb_client *self, const struct packet *packet);

void rfb_client_key(struct rfb_client *self, uint32_t keysym, bool down);
void rfb_client_pointer(struct rfb_client *self, unsigned buttons);
void rfb_client_paste(struct rfb_client *self, const char *text);
void rfb_client_resize(struct rfb_client *self, int width, int height);

/* Whether the picture is black where the desktop never is, as a curtain is. */
bool rfb_client_shows_curtain(const struct rfb_client *self);
