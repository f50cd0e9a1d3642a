#include "world.h"

static void put(struct wire *self, struct pipe *pipe, struct packet packet)
{
    if (self->is_cut) {
        buffer_destroy(&packet.bytes);
        return;
    }
    pipe->busy_until_us = MAX(pipe->busy_until_us, timeline_now_us()) +
                          packet.bytes.length * SECOND_US / self->bytes_per_s;
    struct packet *last = must_calloc(1, sizeof *last);
    *last = packet;
    last->due_us = pipe->busy_until_us + self->latency_us;
    if (STAILQ_EMPTY(&pipe->packets))
        task_start_at(&pipe->task, last->due_us);
    STAILQ_INSERT_TAIL(&pipe->packets, last, entry);
}

void wire_send_up(struct wire *self, struct packet packet)
{
    put(self, &self->up, packet);
}

void wire_send_down(struct wire *self, struct packet packet)
{
    put(self, &self->down, packet);
}

static struct packet take(struct pipe *pipe)
{
    struct packet *first = STAILQ_FIRST(&pipe->packets);
    struct packet packet = *first;
    STAILQ_REMOVE_HEAD(&pipe->packets, entry);
    free(first);
    if (STAILQ_EMPTY(&pipe->packets))
        task_stop(&pipe->task);
    else
        task_start_at(&pipe->task, STAILQ_FIRST(&pipe->packets)->due_us);
    return packet;
}

static void clear(struct pipe *pipe)
{
    while (!STAILQ_EMPTY(&pipe->packets)) {
        struct packet packet = take(pipe);
        buffer_destroy(&packet.bytes);
    }
}

static void deliver(struct wire *self, struct pipe *pipe)
{
    if (timeline_now_us() < self->stalled_until_us) {
        task_start_at(&pipe->task, self->stalled_until_us);
        return;
    }
    struct packet packet = take(pipe);
    self->used = moment_now();
    if (pipe == &self->up) {
        socket_receive(self, &packet);
    } else {
        socket_on_acknowledged(self, packet.bytes.length);
        if (self->has_person)
            person_receive(&self->world->people[self->person], self, &packet);
    }
    buffer_destroy(&packet.bytes);
}

static void deliver_up(void *context)
{
    struct wire *self = context;
    deliver(self, &self->up);
}

static void deliver_down(void *context)
{
    struct wire *self = context;
    deliver(self, &self->down);
}

struct wire *wire_connect(struct world *world, int person, bool is_channel, const char *ticket)
{
    struct wire *self = must_calloc(1, sizeof *self);
    *self = (struct wire){.world = world,
                          .person = person,
                          .key = world->people[person].key,
                          .is_channel = is_channel,
                          .is_pages = world->people[person].is_page,
                          .has_person = true};
    self->latency_us = dice_duration_us(100, 250 * MILLISECOND_US);
    self->bytes_per_s = (20 * KIB) << dice_between(0, 10);
    STAILQ_INIT(&self->up.packets);
    STAILQ_INIT(&self->down.packets);
    task_init(&self->up.task, IN_SANDBOX, deliver_up, self);
    task_init(&self->down.task, OUTSIDE, deliver_down, self);
    socket_init(self);
    TAILQ_INSERT_TAIL(&world->wires, self, entry);

    struct packet open = {.type = PACKET_OPEN};
    buffer_printf(&open.bytes, "%s", ticket ? ticket : "");
    wire_send_up(self, open);
    return self;
}

void wire_hang_up(struct wire *self)
{
    if (!self)
        return;
    self->has_person = false;
    wire_send_up(self, (struct packet){.type = PACKET_CLOSE});
}

void wire_stall(struct wire *self, uint64_t duration_us)
{
    self->stalled_until_us = MAX(self->stalled_until_us, timeline_now_us() + duration_us);
    self->stalled_us += duration_us;
}

void wire_cut(struct wire *self)
{
    self->is_cut = true;
    clear(&self->up);
    clear(&self->down);
    socket_on_cut(self);
}

bool wire_has_settled(const struct wire *self, uint64_t duration_us)
{
    return !self || (STAILQ_EMPTY(&self->up.packets) && STAILQ_EMPTY(&self->down.packets) &&
                     at_least_since_us(self->used) > duration_us);
}

void wires_reap(struct world *world)
{
    for (struct wire *wire = TAILQ_FIRST(&world->wires), *next; wire; wire = next) {
        next = TAILQ_NEXT(wire, entry);
        if (wire->has_person || wire->is_open || !STAILQ_EMPTY(&wire->up.packets))
            continue;
        clear(&wire->down);
        TAILQ_REMOVE(&world->wires, wire, entry);
        free(wire);
    }
}

struct wire *wires_find_viewer(const struct world *world, unsigned id)
{
    struct wire *wire;
    TAILQ_FOREACH (wire, &world->wires, entry)
        if (wire->viewer && wire->viewer->id == id)
            break;
    return wire;
}
