/* A body of POST /input, plain or chunked: whatever is accepted stays on the screen. */
#include "fuzz.h"

#include "api/core/fields.h"
#include "api/routes/actions.h"
#include "util/chunked.h"

static void read_body(const uint8_t *bytes, size_t length)
{
    box_t screen = box_at(0, 0, 800, 600);
    struct error error;
    struct script script = {0};
    json_t *body = api_parse_object(bytes, length, &error);
    bool is_good = body &&
                   api_check(body,
                             API_FIELDS({"actions", API_LIST, .required = true},
                                        {"window", .type = API_WINDOW}),
                             &error) &&
                   actions_read(json_object_get(body, "actions"),
                                (struct action_space){screen, "screen", box_at(0, 0, 1000, 500)},
                                &script, &error);
    for (size_t i = 0; is_good && i < script_length(&script); i++) {
        const struct step *step = script_step(&script, i);
        assert(step->action.type != INPUT_MOTION ||
               box_contains(screen, box_at(step->action.x, step->action.y, 1, 1)));
        assert(step->completed <= script.action_count);
    }
    buffer_destroy(&script.steps);
    json_decref(body);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    read_body(bytes, length);
    struct chunked chunked = {0};
    struct buffer content = {0};
    chunked_read(&chunked, bytes, length, &content);
    assert(content.length <= length);
    read_body(content.data, content.length);
    buffer_destroy(&content);
    return 0;
}
