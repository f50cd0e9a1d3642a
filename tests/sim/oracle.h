/*
 * The oracle, which knows what is allowed without asking access/rights.c.
 *
 * It follows the turn by the gateway's events, and accepts each change only if it knows of a cause
 * for it. From the turn, the keys and the marks it judges all that the gateway puts out.
 */
#pragma once

#include "calls.h"
#include "marks.h"
#include "wire.h"

struct queued_input;
struct rfb_client;

struct known_turn {
    struct world *world;
    enum turn kind;
    bool is_private;
    bool keeps_curtain;
    int driver;         /* a person; NOBODY for the agent, and while the curtain is kept */
    audience_t drivers; /* with those from whom they have taken this turn on */
    const struct key *key;
    bool is_pages;
    unsigned viewer; /* the driver's, or 0 while they are away */
    bool has_left;
    bool has_said_done;

    unsigned epoch;      /* counts what makes the gateway start its pictures over */
    unsigned first_mark; /* of this driver's turn */
    struct moment changed;
    struct moment pressed; /* the turn's time runs from no earlier than this, */
    struct moment touched; /* and from no later than this */
};

/* The latest request for a person. */
struct known_request {
    struct request_order {
        int timeout_s;
        bool is_private;
        bool keeps_curtain;
    } ordered, terms; /* of the call that is being made, and of the request */
    char id[REQUEST_ID_LENGTH + 1];
    const char *state; /* as the API names it, or "lost" once a crash has taken it */
    struct moment made;
};

/* What the API said at the start of a private turn, by hashes; 0 for what it has not said yet. */
struct known_counts {
    bool is_frozen;
    bool has_closed_viewer; /* in this step */
    unsigned window_events; /* in this step */
    uint64_t metrics;
    uint64_t stream;
    uint64_t screen;
};

/* oracle.c */
void oracle_on_event(struct world *world, const struct event *event);
void oracle_on_crash(struct world *world);
void oracle_on_x_restart(struct world *world);
void oracle_after_step(struct world *world);

/* Whether the app is stopping the stream in this step, or the streamed window has gone. */
bool stream_may_end(const struct world *world);

/* The field of an event that has this name. */
const struct field *event_field(const struct event *event, const char *name);

/* check_turn.c */
void turn_reset(struct known_turn *self, struct world *world);
void turn_on_taken(struct known_turn *self, const struct event *event);
void turn_on_ended(struct known_turn *self, const char *cause, bool keeps_curtain);
void turn_on_packet(struct known_turn *self, const struct wire *wire);
void turn_on_press(struct known_turn *self, int person);
void turn_check(struct known_turn *self);

/* Who may know what is on the screen now. */
audience_t turn_audience(const struct known_turn *self);

/* The epoch of the turn if it is private and someone else's; otherwise 0. */
unsigned turn_excludes(const struct known_turn *self, int person);

/* check_requests.c */
bool request_is(const struct known_request *self, const char *state);
void request_on_made(struct world *world, const struct event *event);
void request_on_taken(struct world *world);
void request_on_ended(struct known_request *self, const struct event *event);
void request_check_answer(const struct call *call);
void request_check(const struct world *world);

/* check_input.c */
void input_check_right(struct world *world, const struct queued_input *input);
void input_check_resize(const struct world *world);
void input_check_keys_down(const struct world *world);

/* check_viewers.c */
void viewers_check_admitted(const struct wire *wire);
void viewers_check_close(const struct wire *wire, enum close_code code);
void viewers_check_update(struct rfb_client *client);
void viewers_check_text(struct rfb_client *client, bool starts_afresh);
void viewers_check(struct world *world);

/* check_answers.c */
void answers_check(const struct call *call);

/* check_counts.c */
void counts_check_answer(const struct call *call);
void counts_follow_turn(struct world *world);
void counts_on_stream_end(struct known_counts *self);
