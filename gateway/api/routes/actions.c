#include "api/routes/actions.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "agent/batches.h"
#include "api/core/fields.h"
#include "display/key_names.h"
#include "util/text.h"

enum {
    MAX_BUTTON = 9,
    MAX_CLICKS = 100,
    MAX_SCROLL = 1000,
    NOTCH_PX = 120, /* how far Chromium scrolls a page for one notch */
    MAX_FILES = 100,
    MAX_WAIT_MS = 300 * 1000,
    MAX_KEYS_TEXT = 2000,
    MAX_PATH = 1000,
    DRAG_STEPS = 10, /* at least, over the whole path */
};

struct reading {
    const json_t *action;
    struct action_space space;
    struct script *script;
    struct error error;
};

static const json_t *field(const struct reading *self, const char *name)
{
    const json_t *value = json_object_get(self->action, name);
    return json_is_null(value) ? NULL : value;
}

/*
 * Reads a point, and gives what lies under the middle of that pixel of the picture. A fraction is
 * cut off: models that scale a screenshot back come out with one.
 */
static bool read_point(struct reading *self, const json_t *x, const json_t *y, struct point *point)
{
    if (!json_is_number(x) || !json_is_number(y))
        return error_set(&self->error, "a point needs two numbers, x and y");
    double left = json_number_value(x);
    double top = json_number_value(y);
    box_t bounds = self->space.bounds;
    int width = box_width(self->space.picture);
    int height = box_height(self->space.picture);
    bool is_scaled = width != box_width(bounds) || height != box_height(bounds);
    if (left < 0 || top < 0 || left >= width || top >= height)
        return error_set(&self->error, "(%.10g, %.10g) is off the %s, which is %dx%d", left, top,
                         is_scaled ? "picture" : self->space.name, width, height);
    *point = (struct point){(2 * (int)left + 1) * box_width(bounds) / (2 * width),
                            (2 * (int)top + 1) * box_height(bounds) / (2 * height)};
    return true;
}

static bool read_pair(struct reading *self, const char *name, const json_t *pair,
                      struct point *point)
{
    if (json_array_size(pair) != 2)
        return error_set(&self->error, "%s must be [x, y]", name);
    return read_point(self, json_array_get(pair, 0), json_array_get(pair, 1), point);
}

/* Adds a move to the action's point. With no point, the pointer stays where it is. */
static bool read_move(struct reading *self)
{
    struct point point = {0};
    if (!field(self, "x") && !field(self, "y"))
        return true;
    if (field(self, "element"))
        return error_set(&self->error, "give 'element', or 'x' and 'y', but not both");
    if (!read_point(self, field(self, "x"), field(self, "y"), &point))
        return false;
    script_move(self->script, point);
    return true;
}

static bool read_required_move(struct reading *self)
{
    if (field(self, "element") || (field(self, "x") && field(self, "y")))
        return read_move(self);
    return error_set(&self->error, "the field '%s' is required", field(self, "x") ? "y" : "x");
}

static bool read_nothing(struct reading *self)
{
    (void)self;
    return true;
}

static bool read_paths(struct reading *self)
{
    const json_t *paths = field(self, "paths");
    bool is_good = json_array_size(paths) > 0 && json_array_size(paths) <= MAX_FILES;
    for (size_t i = 0; is_good && i < json_array_size(paths); i++)
        is_good = json_string_length(json_array_get(paths, i)) > 0 &&
                  json_string_length(json_array_get(paths, i)) < PATH_MAX;
    return is_good || error_set(&self->error, "'paths' must be 1 to %d paths of files", MAX_FILES);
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
    const json_t *path = field(self, "path");
    size_t count = path ? json_array_size(path) : 2;
    if (path && (field(self, "from") || field(self, "to")))
        return error_set(&self->error, "give 'path', or 'from' and 'to', but not both");
    if (count < 2 || count > MAX_PATH)
        return error_set(&self->error, "'path' must have from 2 to %d points", MAX_PATH);
    unsigned button = read_button(self);
    struct point last = {0};
    for (size_t i = 0; button && i < count; i++) {
        struct point next = {0};
        const json_t *pair = path ? json_array_get(path, i) : field(self, i ? "to" : "from");
        if (!read_pair(self, path ? "each point of 'path'" : i ? "'to'" : "'from'", pair, &next))
            return false;
        if (i == 0) {
            script_move(self->script, next);
            script_button(self->script, button, true);
        } else {
            script_glide(self->script, last, next, (int)howmany(DRAG_STEPS, count - 1));
        }
        last = next;
    }
    if (button)
        script_button(self->script, button, false);
    return button;
}

/* The notches that come nearest to the field's pixels, and at least one. Positive is up or left. */
static int notches_of(const struct reading *self, const char *name, int side, int picture_side)
{
    double pixels = json_number_value(field(self, name)) * side / picture_side;
    int notches = (int)CLAMP(round(fabs(pixels) / NOTCH_PX), 1, MAX_SCROLL);
    return pixels == 0 ? 0 : pixels > 0 ? -notches : notches;
}

static bool read_scroll(struct reading *self)
{
    if (!field(self, "amount") == !(field(self, "dx") || field(self, "dy")))
        return error_set(&self->error,
                         "'amount' is required, in notches; or else 'dx' or 'dy', in pixels");
    if (!read_move(self))
        return false;
    struct action_space space = self->space;
    script_scroll(self->script, (int)json_number_value(field(self, "amount")),
                  json_is_true(field(self, "horizontal")));
    script_scroll(self->script,
                  notches_of(self, "dy", box_height(space.bounds), box_height(space.picture)),
                  false);
    script_scroll(self->script,
                  notches_of(self, "dx", box_width(space.bounds), box_width(space.picture)), true);
    return true;
}

static bool read_text(struct reading *self)
{
    const char *next = json_string_value(field(self, "text"));
    const char *end = next + strlen(next);
    if (field(self, "clear") && !field(self, "element"))
        return error_set(&self->error, "'clear' needs an 'element'");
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

static bool add_chord(struct reading *self, const char *text)
{
    uint32_t keysyms[CHORD_MAX_KEYS];
    int count = chord_parse(text, keysyms, &self->error);
    unsigned hold_ms = (unsigned)json_number_value(field(self, "hold_ms"));
    script_press(self->script, keysyms, count, hold_ms > 0);
    if (hold_ms > 0)
        script_wait(self->script, hold_ms);
    script_release(self->script, keysyms, count);
    return count > 0;
}

/* Spaces part the chords of a sequence, unless the whole text names one, as "Page Down" does. */
static bool add_sequence(struct reading *self, const char *text)
{
    uint32_t keysyms[CHORD_MAX_KEYS];
    if (chord_parse(text, keysyms, &self->error) > 0)
        return add_chord(self, text);
    char words[MAX_KEYS_TEXT + 1];
    snprintf(words, sizeof words, "%s", text);
    bool is_good = false;
    for (char *rest, *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        if (!(is_good = add_chord(self, word)))
            break;
    return is_good;
}

static bool read_keys(struct reading *self)
{
    int repeat = MAX((int)json_number_value(field(self, "repeat")), 1);
    for (int i = 0; i < repeat && script_length(self->script) <= BATCH_MAX_STEPS; i++)
        if (!add_sequence(self, json_string_value(field(self, "keys"))))
            return false;
    return true;
}

static bool read_half_key(struct reading *self)
{
    uint32_t keysyms[CHORD_MAX_KEYS];
    int count = chord_parse(json_string_value(field(self, "keys")), keysyms, &self->error);
    if (strcmp(json_string_value(field(self, "type")), "key_down") == 0)
        script_press(self->script, keysyms, count, true);
    else
        script_release(self->script, keysyms, count);
    return count > 0;
}

static bool read_wait(struct reading *self)
{
    script_wait(self->script, (unsigned)json_number_value(field(self, "ms")));
    return true;
}

/* clang-format off */
#define TYPE {"type", API_TEXT, .max = 20}
#define MOUSE TYPE, {"modifiers", API_TEXT, .max = 200}
#define POINT {"x", .type = API_ANY}, {"y", .type = API_ANY}
#define ELEMENT(is_required) {"element", API_INTEGER, .required = (is_required), .min = 1, .max = UINT32_MAX}
#define BUTTON {"button", .type = API_ANY}
#define KEYS {"keys", API_TEXT, .required = true, .max = MAX_KEYS_TEXT}
#define PIXELS(name) {name, API_NUMBER, .min = -MAX_SCROLL * NOTCH_PX, .max = MAX_SCROLL * NOTCH_PX}

static const struct kind {
    const char *type;
    bool (*read)(struct reading *self);
    const struct api_field *fields;
} kinds[] = {
    {"move",       read_required_move, TAKES(MOUSE, POINT, ELEMENT(false))},
    {"click",      read_click,      TAKES(MOUSE, POINT, ELEMENT(false), BUTTON, {"count", API_INTEGER, .min = 1, .max = MAX_CLICKS})},
    {"mouse_down", read_half_click, TAKES(MOUSE, POINT, BUTTON)},
    {"mouse_up",   read_half_click, TAKES(MOUSE, POINT, BUTTON)},
    {"drag",       read_drag,       TAKES(MOUSE, {"from", .type = API_ANY}, {"to", .type = API_ANY}, {"path", .type = API_LIST}, BUTTON)},
    {"scroll",     read_scroll,     TAKES(MOUSE, {"amount", API_INTEGER, .min = -MAX_SCROLL, .max = MAX_SCROLL}, POINT, ELEMENT(false),
                                          {"horizontal", .type = API_BOOLEAN}, PIXELS("dx"), PIXELS("dy"))},
    {"type",       read_text,       TAKES(TYPE, {"text", API_TEXT, .required = true, .max = 1024 * 1024},
                                          ELEMENT(false), {"clear", .type = API_BOOLEAN})},
    {"select",     read_nothing,    TAKES(TYPE, ELEMENT(true), {"option", API_TEXT, .required = true, .max = 4096})},
    {"upload",     read_paths,      TAKES(TYPE, ELEMENT(true), {"paths", API_LIST, .required = true})},
    {"key",        read_keys,       TAKES(TYPE, KEYS, {"repeat", API_INTEGER, .min = 1, .max = ACTION_MAX_REPEAT},
                                          {"hold_ms", API_NUMBER, .max = MAX_WAIT_MS})},
    {"key_down",   read_half_key,   TAKES(TYPE, KEYS)},
    {"key_up",     read_half_key,   TAKES(TYPE, KEYS)},
    {"wait",       read_wait,       TAKES(TYPE, {"ms", API_NUMBER, .required = true, .max = MAX_WAIT_MS})},
};
/* clang-format on */

static bool read_with_modifiers(struct reading *self, const struct kind *kind)
{
    const char *modifiers = json_string_value(field(self, "modifiers"));
    if (!modifiers || !*modifiers)
        return kind->read(self);
    uint32_t keysyms[CHORD_MAX_KEYS];
    int count = chord_parse(modifiers, keysyms, &self->error);
    script_press(self->script, keysyms, count, false);
    bool is_good = count > 0 && kind->read(self);
    script_release(self->script, keysyms, count);
    return is_good;
}

static bool read_and_name(struct reading *self, const struct kind *kind)
{
    size_t first = script_length(self->script);
    bool is_good = read_with_modifiers(self, kind);
    if (script_length(self->script) > first)
        script_step(self->script, first)->begins = kind->type;
    return is_good;
}

static bool read_action(struct reading *self, json_t *action)
{
    self->action = action;
    const char *type = json_string_value(json_object_get(action, "type"));
    for (const struct kind *kind = kinds; type && kind < kinds + ARRAY_LENGTH(kinds); kind++)
        if (strcmp(type, kind->type) == 0)
            return api_check(action, kind->fields, &self->error) && read_and_name(self, kind);
    return error_set(&self->error,
                     "it must be an object whose 'type' is move, click, mouse_down, "
                     "mouse_up, drag, scroll, type, key, key_down, key_up, wait, select or upload");
}

bool actions_read(const json_t *actions, struct action_space space, struct script *script,
                  struct error *error)
{
    struct reading reading = {.space = space, .script = script};
    for (size_t i = 0; i < json_array_size(actions) && script_length(script) <= BATCH_MAX_STEPS;
         i++) {
        if (!read_action(&reading, json_array_get(actions, i)))
            return error_set(error, "actions[%zu]: %s. None of the batch was run", i,
                             reading.error.text);
        script->action_count++;
    }
    return true;
}
