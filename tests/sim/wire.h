/* One connection between a person and the gateway, which may be slow, stalled or half open. */
#pragma once

#include "api/channel.h"
#include "keys.h"

/* What a person's packet means, for the oracle, which parses nothing that people send. */
enum meaning {
    MEANS_NOTHING,
    MEANS_INPUT,
    MEANS_TAKE_OVER,
    MEANS_TAKE_OVER_PRIVATELY,
    MEANS_TAKE_OVER_OPENLY,
    MEANS_HAND_BACK,
};

enum packet_type {
    PACKET_OPEN, /* with a page's ticket, if it has one */
    PACKET_DATA,
    PACKET_PING,
    PACKET_PONG,
    PACKET_CLOSE,
};

struct packet {
    enum packet_type type;
    enum meaning meaning;
    unsigned code;     /* of a close, or 0 for a hang-up */
    unsigned excluded; /* the epoch of someone else's private turn in which it was written, or 0 */
    unsigned era;      /* the world's, when it was written */
    struct buffer bytes;
    uint64_t due_us;
    STAILQ_ENTRY(packet) entry;
};

struct pipe {
    STAILQ_HEAD(, packet) packets;
    struct task task;
    uint64_t busy_until_us;
};

struct wire {
    struct world *world;
    int person;
    struct key *key;
    bool is_channel;
    bool is_pages;

    uint64_t latency_us;
    uint64_t bytes_per_s;
    struct pipe up; /* to the gateway */
    struct pipe down;
    uint64_t stalled_until_us;
    uint64_t stalled_us; /* in all */
    bool is_cut;         /* nothing passes, and neither end is told */
    struct moment used;  /* when a packet last arrived */

    struct moment judged; /* when the oracle last looked at its picture */

    bool has_person;
    uint32_t held_key; /* that the person has not let go of; or 0 */

    /* The gateway's end, which is socket.c's. */
    bool is_open;
    bool is_closing;
    bool wants_to_write;
    size_t buffer_size;
    size_t unacknowledged;
    enum meaning meaning; /* of what is being read */
    struct transport transport;
    struct viewer *viewer;
    struct channel channel;
    struct task writable;
    struct task deadline;
    struct moment opened;
    struct moment in_date; /* when its key was last known not to have expired */
    TAILQ_ENTRY(wire) entry;
};

/* wire.c */
struct wire *wire_connect(struct world *world, int person, bool is_channel, const char *ticket);

/* These take the packet's bytes. */
void wire_send_up(struct wire *self, struct packet packet);
void wire_send_down(struct wire *self, struct packet packet);

/* The person's end goes. Takes NULL. */
void wire_hang_up(struct wire *self);
void wire_stall(struct wire *self, uint64_t duration_us);
void wire_cut(struct wire *self);

/* Whether nothing is on its way, and nothing has arrived for this long. True for NULL. */
bool wire_has_settled(const struct wire *self, uint64_t duration_us);

/* Frees the wires that have lost both ends. */
void wires_reap(struct world *world);

/* The wire of the viewer that has this id, or NULL. */
struct wire *wires_find_viewer(const struct world *world, unsigned id);

/* socket.c does for a wire what net/ does for a WebSocket. */
void socket_init(struct wire *self);
void socket_receive(struct wire *self, struct packet *packet);
void socket_on_acknowledged(struct wire *self, size_t length);
void socket_on_cut(struct wire *self);

/* Frees the gateway's end, and hangs up. */
void socket_free(struct wire *self);
