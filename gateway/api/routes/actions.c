#include "api/routes/actions.h"

#include <string.h>

#include "agent/batches.h"
#include "api/core/fields.h"
#include "display/key_names.h"
#include "util/text.h"

enum {
    MAX_BUTTON = 9,
    MAX_CLICKS = 100,
    MAX_SCROLL = 1000,
};

struct reading {
    const json_t *action;
    box_t bounds;
    const char *bounds_name;
    struct script *script;
    struct error error;
};

static const json_t *field(const struct reading *self, const char *name)
{
    const json_t *value = json_object_get(self->action, name);
    return json_is_null(value) ? NULL : value;
}

/* Reads a point. A fraction is cut off: models that scale a screenshot back come out with one. */
static bool read_point(struct reading *self, const json_t *x, const json_t *y, int point[static 2])
{
    if (!json_is_number(x) || !json_is_number(y))
        return error_set(&self->error, "a point needs two numbers, x and y");
    double left = json_number_value(x);
    double top = json_number_value(y);
    if (left < 0 || top < 0 || left >= box_width(self->bounds) || top >= box_height(self->bounds))
        return error_set(&self->error, "(%.10g, %.10g) is off the %s, which is %dx%d", left, top,
                         self->bounds_name, box_width(self->bounds), box_height(self->bounds));
    point[0] = (int)left;
    point[1] = (int)top;
    return true;
}

static bool read_pair(struct reading *self, const char *name, int point[static 2])
{
    const json_t *pair = field(self, name);
    if (json_array_size(pair) != 2)
        return error_set(&self->error, "'%s' must be [x, y]", name);
    return read_point(self, json_array_get(pair, 0), json_array_get(pair, 1), point);
}

/* Adds a move to the action's point. With no point, the pointer stays where it is. */
static bool read_move(struct reading *self)
{
    int point[2] = {0};
    if (!field(self, "x") && !field(self, "y"))
        return true;
    if (!read_point(self, field(self, "x"), field(self, "y"), point))
        return false;
    script_move(self->script, point[0], point[1]);
    return true;
}

/* The action's button, which is the left one by default; 0, with an error, for a bad value. */
static unsigned read_button(struct reading *self)
{
    static const char *const names[] = {[1] = "left", "middle", "right", [8] = "back", "forward"};
    const json_t *value = field(self, "button");
    if (!value)
        return 1;
    for (unsigned button = 1; button <= MAX_BUTTON; button++)
        if (json_number_value(value) == button ||
            (json_is_string(value) && names[button] &&
             strcasecmp(json_string_value(value), names[button]) == 0))
            return button;
    return error_set(
        &self->error,
        "'button' must be left, middle, right, back, forward, or X's number from 1 to %d",
        MAX_BUTTON);
}

static bool read_click(struct reading *self)
{
    unsigned button = read_button(self);
    if (!button || !read_move(self))
        return false;
    script_click(self->script, button, MAX((int)json_number_value(field(self, "count")), 1));
    return true;
}

static bool read_half_click(struct reading *self)
{
    unsigned button = read_button(self);
    if (!button || !read_move(self))
        return false;
    script_button(self->script, button,
                  strcmp(json_string_value(field(self, "type")), "mouse_down") == 0);
    return true;
}

static bool read_drag(struct reading *self)
{
    int from[2] = {0};
    int to[2] = {0};
    unsigned button = read_button(self);
    if (!button || !read_pair(self, "from", from) || !read_pair(self, "to", to))
        return false;
    script_drag(self->script, button, from[0], from[1], to[0], to[1]);
    return true;
}

static bool read_scroll(struct reading *self)
{
    if (!read_move(self))
        return false;
    script_scroll(self->script, (int)json_number_value(field(self, "amount")),
                  json_is_true(field(self, "horizontal")));
    return true;
}

static bool read_text(struct reading *self)
{
    const char *next = json_string_value(field(self, "text"));
    const char *end = next + strlen(next);
    for (uint32_t index = 0; next < end && script_length(self->script) <= BATCH_MAX_STEPS;
         index++) {
        uint32_t character = text_take_character(&next, end);
        uint32_t keysym = keysym_of_character(character);
        if (!keysym)
            return error_set(&self->error,
                             "'text' holds U+%04X, a control character that no key types",
                             character);
        if (character != '\r' || *next != '\n')
            script_type(self->script, keysym, index);
    }
    return true;
}

static bool read_keys(struct reading *self)
{
    uint32_t keysyms[CHORD_MAX_KEYS];
    int count = chord_parse(json_string_value(field(self, "keys")), keysyms, &self->error);
    script_chord(self->script, keysyms, count);
    return count > 0;
}

/* clang-format off */
#define TYPE {"type", API_TEXT, .max = 20}
#define POINT(is_required) {"x", API_ANY, .required = (is_required)}, {"y", API_ANY, .required = (is_required)}
#define BUTTON {"button", .type = API_ANY}

static const struct kind {
    const char *type;
    bool (*read)(struct reading *self);
    const struct api_field *fields;
} kinds[] = {
    {"move",       read_move,       TAKES(TYPE, POINT(true))},
    {"click",      read_click,      TAKES(TYPE, POINT(false), BUTTON, {"count", API_INTEGER, .min = 1, .max = MAX_CLICKS})},
    {"mouse_down", read_half_click, TAKES(TYPE, POINT(false), BUTTON)},
    {"mouse_up",   read_half_click, TAKES(TYPE, POINT(false), BUTTON)},
    {"drag",       read_drag,       TAKES(TYPE, {"from", API_ANY, .required = true}, {"to", API_ANY, .required = true}, BUTTON)},
    {"scroll",     read_scroll,     TAKES(TYPE, {"amount", API_INTEGER, true, .min = -MAX_SCROLL, .max = MAX_SCROLL}, POINT(false),
                                          {"horizontal", .type = API_BOOLEAN})},
    {"type",       read_text,       TAKES(TYPE, {"text", API_TEXT, .required = true, .max = 1024 * 1024})},
    {"key",        read_keys,       TAKES(TYPE, {"keys", API_TEXT, .required = true, .max = 200})},
};
/* clang-format on */

static bool read_action(struct reading *self, json_t *action)
{
    self->action = action;
    const char *type = json_string_value(json_object_get(action, "type"));
    for (const struct kind *kind = kinds; type && kind < kinds + ARRAY_LENGTH(kinds); kind++)
        if (strcmp(type, kind->type) == 0)
            return api_check(action, kind->fields, &self->error) && kind->read(self);
    return error_set(&self->error, "it must be an object whose 'type' is move, click, mouse_down, "
                                   "mouse_up, drag, scroll, type or key");
}

bool actions_read(const json_t *actions, box_t bounds, const char *bounds_name,
                  struct script *script, struct error *error)
{
    struct reading reading = {.bounds = bounds, .bounds_name = bounds_name, .script = script};
    for (size_t i = 0; i < json_array_size(actions) && script_length(script) <= BATCH_MAX_STEPS;
         i++) {
        if (!read_action(&reading, json_array_get(actions, i)))
            return error_set(error, "actions[%zu]: %s. None of the batch was run", i,
                             reading.error.text);
        script->action_count++;
    }
    return true;
}
