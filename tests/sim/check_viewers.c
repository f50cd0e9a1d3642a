/* Judges who is let in, who is dropped, and what each viewer has on its screen. */
#include "world.h"

#define SETTLE_US (5 * SECOND_US) /* the pointer's overlay goes after three */
#define CUT_OFF_US (8 * SECOND_US)

enum {
    /* The update that was under way, a new size, and the curtain. */
    MAX_UPDATES_WHILE_EXCLUDED = 3
};

void viewers_check_admitted(const struct wire *wire)
{
    const struct key *key = wire->key;
    CHECK(key->state != KEY_DEAD && !key_has_expired(key),
          "person %d was let in with a key that has ended", wire->person);
}

/* Whether the connection may have been unable to get an answer through within this time. */
static bool may_have_been_silent(const struct wire *wire, uint64_t duration_us)
{
    uint64_t transit_us =
        8 * wire->latency_us + 2 * wire->buffer_size * SECOND_US / wire->bytes_per_s;
    return wire->is_cut ||
           transit_us + wire->stalled_us + missed_pauses_us(wire->opened, duration_us) >=
               duration_us;
}

static bool is_true_reason(const struct wire *wire, enum close_code code)
{
    const struct world *world = wire->world;
    const struct key *key = wire->key;
    switch (code) {
    case CLOSE_POLICY:
        return may_have_been_silent(wire, 10 * SECOND_US);
    case CLOSE_TOO_SLOW:
        count(SAW_TOO_SLOW);
        return may_have_been_silent(wire, 30 * SECOND_US);
    case CLOSE_REPLACED:
        count(SAW_REPLACED);
        return !wire->is_pages && may_have_been_silent(wire, 3 * SECOND_US);
    case CLOSE_LINK_REVOKED:
        count(SAW_REVOKED);
        return key->state != KEY_GOOD;
    case CLOSE_LINK_EXPIRED:
        count(SAW_EXPIRED);
        return key_may_have_expired(key);
    case CLOSE_WRONG_KEY:
        count(SAW_REFUSED);
        return key->state != KEY_GOOD || key_may_have_expired(key) || key->is_single_use;
    case CLOSE_STREAM_STOPPED:
    case CLOSE_WINDOW_CLOSED:
        return stream_may_end(world);
    case CLOSE_DISPLAY_LOST:
        return !world->backend.is_connected;
    case CLOSE_TRY_LATER:
        return !world->host.is_streaming;
    case CLOSE_REMOVED:
        return call_is(world->calling, "DELETE", "/viewers/");
    default:
        return false;
    }
}

void viewers_check_close(const struct wire *wire, enum close_code code)
{
    wire->world->counts.has_closed_viewer = true;
    CHECK(is_true_reason(wire, code) || !wire->has_person,
          "person %d, whose connection is healthy, was closed with %d", wire->person, code);
}

void viewers_check_update(struct rfb_client *client)
{
    const struct wire *wire = client->wire;
    const struct decoder *decoder = &client->decoder;
    const struct marks *marks = &wire->world->marks;
    marks_check_pixels(marks, wire->person, decoder->pixels, MARK_ROWS * decoder->width, "pixels");
    marks_check(marks, wire->person, (unsigned)decoder->cursor.x1, "the cursor");
    CHECK(!client->excluded ||
              ++client->excluded_updates <= MAX_UPDATES_WHILE_EXCLUDED + client->resizes_asked,
          "person %d keeps getting updates during someone else's private turn", wire->person);
}

void viewers_check_text(struct rfb_client *client, bool starts_afresh)
{
    count(starts_afresh ? SAW_TEXT_START : SAW_TEXT);
    if (starts_afresh)
        client->text_era = client->era;
    CHECK(client->text_era == client->era || !client->has_ended_update,
          "person %d gets text that builds on a private turn or on another target, or on what came "
          "before",
          client->wire->person);
}

static bool is_exact(const struct world *world, const struct decoder *decoder)
{
    struct frame *truth =
        desktop_read(&world->desktop, world->host.window ? WINDOW_BOX : world->desktop.screen);
    bool is_same =
        truth->width == decoder->width && truth->height == decoder->height &&
        memcmp(truth->pixels, decoder->pixels, box_area(frame_box(truth)) * sizeof(uint32_t)) == 0;
    frame_unref(truth);
    return is_same;
}

static bool has_settled(struct moment then)
{
    return at_least_since_us(then) > SETTLE_US;
}

/* Once nothing has moved for a while, a viewer has the exact picture, or else a curtain. */
static void check_picture(struct world *world, struct person_at_screen *person)
{
    struct wire *wire = person->rfb.wire;
    if (person->rfb.phase != IS_WATCHING || person->is_hidden || !wire->viewer ||
        wire->is_closing || !wire_has_settled(wire, SETTLE_US) ||
        !wire_has_settled(person->channel, SETTLE_US) ||
        at_least_since_us(wire->judged) < 4 * SETTLE_US)
        return;
    wire->judged = moment_now();
    uint32_t window = world->host.window;
    if ((world->turn.is_private && wire->viewer->id != world->turn.viewer) ||
        (wire->key->window && wire->key->window != window)) {
        CHECK(rfb_client_shows_curtain(&person->rfb), "person %d has no curtain", person->number);
    } else if (!window || !world->desktop.is_minimised) {
        CHECK(is_exact(world, &person->rfb.decoder),
              "person %d has not reached the exact picture, and has one of %dx%d", person->number,
              person->rfb.decoder.width, person->rfb.decoder.height);
        count(SAW_EXACT);
        person->has_been_exact = true;
    }
}

void viewers_check(struct world *world)
{
    struct wire *wire;
    TAILQ_FOREACH (wire, &world->wires, entry) {
        if (!wire->viewer || wire->is_closing)
            continue;
        if (!key_has_expired(wire->key))
            wire->in_date = moment_now();
        CHECK(wire->key->state != KEY_DEAD && at_least_since_us(wire->in_date) < CUT_OFF_US,
              "person %d is still there, though their key has ended", wire->person);
    }
    if (backend_is_idle(&world->backend) && has_settled(world->backend.used) &&
        has_settled(world->desktop.changed) && has_settled(world->turn.changed))
        for (int i = 0; i < PEOPLE; i++)
            check_picture(world, &world->people[i]);
}
