/* Fails if a count, a size or an event tells the API what happens in a private turn. */
#include <isa-l/crc64.h>

#include "world.h"

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return crc64_ecma_refl(hash, (const uint8_t *)text, strlen(text));
}

/* Hashes every metric but those that are known to be harmless, so a new one is suspect. */
static uint64_t hash_metrics(const struct buffer *file)
{
    static const char *const harmless[] = {"display_up", "porthole_viewers ", "human_in_control",
                                           "refused_keys", "control_changes"};
    char *text = strndup((const char *)file->data, file->length);
    uint64_t hash = 1;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        bool is_suspect = true;
        for (size_t i = 0; i < ARRAY_LENGTH(harmless); i++)
            is_suspect &= !strstr(line, harmless[i]);
        hash = is_suspect ? hash_text(hash, line) : hash;
    }
    free(text);
    return hash;
}

static json_int_t number_of(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static uint64_t hash_sizes(const json_t *answer)
{
    return (uint64_t)(number_of(answer, "width") << 32 | number_of(answer, "height") << 2) | 2 |
           json_is_true(json_object_get(answer, "minimised"));
}

/* A stream that has ended has no window, and so none that is minimised. */
void counts_on_stream_end(struct known_counts *self)
{
    self->stream &= ~UINT64_C(1);
}

static void compare(const struct call *call, uint64_t *first, uint64_t now)
{
    if (*first)
        count(SAW_COUNTS_COMPARED);
    CHECK(!*first || *first == now, "%s has moved with a private turn", call->order.path);
    *first = now;
}

static void check_viewers(const json_t *viewers)
{
    for (size_t i = 0; i < json_array_size(viewers); i++) {
        const json_t *viewer = json_array_get(viewers, i);
        CHECK(json_is_null(json_object_get(viewer, "rtt_ms")) &&
                  number_of(viewer, "bytes_per_s") == 0 && number_of(viewer, "tier") == 0,
              "/viewers tells of activity in a private turn");
    }
}

void counts_check_answer(const struct call *call)
{
    struct known_counts *self = &call->world->counts;
    const json_t *answer = call->api.answer;
    const char *path = call->order.path;
    if (!self->is_frozen || call->api.status != 200)
        return;
    if (strcmp(path, "/metrics") == 0) {
        compare(call, &self->metrics, hash_metrics(call->api.file));
    } else if (!call->world->turn.is_private) {
        return; /* the turn has ended in this very step */
    } else if (strcmp(path, "/stream") == 0) {
        compare(call, &self->stream, hash_sizes(answer));
    } else if (strcmp(path, "/screen") == 0) {
        compare(call, &self->screen, hash_sizes(answer));
        CHECK(json_is_null(json_object_get(answer, "pointer")), "/screen shows the pointer");
    } else if (strcmp(path, "/viewers") == 0) {
        check_viewers(json_object_get(answer, "viewers"));
    }
}

/* Asks at the very start of a private turn, and at its very end, when nothing may be made up for.
 */
void counts_follow_turn(struct world *world)
{
    struct known_counts *self = &world->counts;
    bool is_private = world->turn.is_private;
    CHECK(!self->window_events || !self->is_frozen || !is_private,
          "an event tells of the window in a private turn");
    bool has_closed_viewer = self->has_closed_viewer;
    self->window_events = 0;
    self->has_closed_viewer = false;
    if (self->is_frozen == is_private)
        return;
    self->is_frozen = true;
    /* The last words to viewers that were closed along with the turn do count. */
    if (is_private || !has_closed_viewer)
        call_make(world, (struct order){APP_TOKEN, "GET", .path = "/metrics"});
    if (is_private) {
        call_make(world, (struct order){APP_TOKEN, "GET", .path = "/stream"});
        call_make(world, (struct order){APP_TOKEN, "GET", .path = "/screen"});
    } else {
        *self = (struct known_counts){0};
    }
}
