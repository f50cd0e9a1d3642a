/* Someone with our page or a stock viewer, who comes, types, takes turns and goes. */
#pragma once

#include "rfb_client.h"

struct person_at_screen {
    struct world *world;
    int number;
    bool is_page;
    struct key *key;
    struct rfb_client rfb;
    struct wire *channel; /* NULL while it has none */
    char resume_token[RESUME_TOKEN_LENGTH + 1];
    bool is_hidden;

    struct task task;
    int acts_left;       /* before the next rest */
    bool has_been_exact; /* since the world became calm */
};

/* person.c: the connections. */
void person_connect(struct person_at_screen *self);
void person_disconnect(struct person_at_screen *self);
void person_receive(struct person_at_screen *self, struct wire *wire, const struct packet *packet);

/* Sends a message on the page's channel. Does nothing for a stock viewer. */
void person_say(struct person_at_screen *self, enum meaning meaning, const char *format, ...)
    PRINTF_LIKE(3);

/* person_acts.c: the behaviour. */
void person_start(struct person_at_screen *self, struct world *world, int number);

/* Has the person undo what keeps pictures from them, and stay connected from now on. */
void person_calm_down(struct person_at_screen *self);
void person_stop(struct person_at_screen *self);
