#include "api/page_state.h"

#include "api/core/describe.h"
#include "api/core/fields.h"

/* The fields of the state that need a right. The others are for whoever is connected. */
static const struct answer_field fields[] = {
    {"minimised", RIGHT_SEE_PIXELS},
    {"title", RIGHT_SEE_WORDS},
    {"control", RIGHT_SEE_TURN},
    {"own_turn", RIGHT_CARRY_ON_TURN},
    {"copy_left", RIGHT_READ_CLIPBOARD},
    {"origin", RIGHT_SEE_WORDS},
    {0},
};

/* Null unless a person is asked to drive or holds the turn. */
static json_t *describe_origins(const struct origin_watch *watch)
{
    const struct origins_in_use *origins = &watch->origins;
    if (!watch->is_watching)
        return json_null();
    return json_pack("{ss? ss? ss?}", "page", *origins->page ? origins->page : NULL, "field",
                     *origins->field ? origins->field : NULL, "first",
                     *origins->first ? origins->first : NULL);
}

static json_t *describe_control(struct turn_report turn, struct person person)
{
    const char *driver = !turn.driver ? "agent" : turn.driver == person.id ? "you" : "other";
    return json_pack("{ss ss? sb so sb so}", "driver", driver, "turn", turn_name(turn.turn),
                     "private", turn.is_private, "label", api_string(turn.label), "away",
                     turn.driver && !turn.viewer, "request", describe_request(turn.request));
}

static json_t *find_title(const struct api_parts *parts, uint32_t id)
{
    const struct display *display = parts->display;
    const struct display_windows *windows = &display->windows;
    const struct window *window =
        id && display->is_open ? window_tree_find_open(windows->tree(windows), id) : NULL;
    return window ? describe_title(parts, window) : json_null();
}

json_t *page_state_describe(const struct api_parts *parts, struct person person)
{
    rights_t rights = rights_of(person_as_caller(person), parts->situation);
    struct stream_status stream = stream_status(parts->stream);
    bool is_minimised = stream_sizes(parts->stream, rights).is_minimised;
    json_t *state = json_pack(
        "{ss si sb sb so sb so sb ss?}", "type", "state", "viewers",
        stream_viewers(parts->stream)->admitted_count, "curtain",
        !rights_allow(rights, RIGHT_SEE_PIXELS), "minimised", is_minimised, "title",
        find_title(parts, stream.window), "resizable", stream.is_resizable, "control",
        describe_control(turns_report(parts->turns), person), "own_turn",
        turns_is_own_elsewhere(parts->turns, person), "copy_left", parts->clipboard->copy_left);
    rights_t movers = rights_of(person_as_file_mover(person), parts->situation);
    if (parts->files)
        json_object_set_new(state, "may_move_files",
                            json_boolean(rights_allow(movers, RIGHT_WRITE_FILES)));
    if (parts->browser)
        json_object_set_new(state, "origin", describe_origins(parts->origin_watch));
    api_redact(state, fields, rights);
    return state;
}
