/* api/dialects/dialect_gemini.c: the functions of Gemini's computer use, both the older and the
 * newer. */
#include "api/dialects/dialect.h"

enum {
    RANGE = 1000, /* points run from 0 to 999 each way, whatever the picture's size */
    DEFAULT_MAGNITUDE = 800,
};

/* Models sometimes write 1000 for the far edge. */
static json_t *coordinate(const struct translation *self, const char *name)
{
    json_t *value = translation_argument(self, name);
    return json_number_value(value) == RANGE ? json_integer(RANGE - 1) : json_incref(value);
}

/* Adds an action at the function's point, and takes it. */
static bool add_at_point(struct translation *self, json_t *action)
{
    json_object_update_new(
        action, json_pack("{so* so*}", "x", coordinate(self, "x"), "y", coordinate(self, "y")));
    json_array_append_new(self->actions, action);
    return true;
}

static bool add_keys(struct translation *self, const char *keys)
{
    return translation_add(self, "{ss ss}", "type", "key", "keys", keys);
}

static bool click(struct translation *self, const struct model_action *row)
{
    return add_at_point(
        self, json_pack("{ss ss si}", "type", "click", "button", row->word, "count", row->number));
}

static bool point(struct translation *self, const struct model_action *row)
{
    return add_at_point(self, json_pack("{ss}", "type", row->word));
}

static bool drag(struct translation *self, const struct model_action *row)
{
    (void)row;
    return translation_add(self, "{ss s[o?o?] s[o?o?]}", "type", "drag", "from",
                           coordinate(self, "x"), coordinate(self, "y"), "to",
                           coordinate(self, "destination_x"), coordinate(self, "destination_y"));
}

static bool scroll(struct translation *self, const struct model_action *row)
{
    (void)row;
    int dx;
    int dy;
    const json_t *given = translation_argument(self, "magnitude");
    double magnitude = given ? json_number_value(given) : DEFAULT_MAGNITUDE;
    return (!given || translation_require(self, "magnitude", JSON_REAL)) &&
           translation_read_direction(self, "direction", &dx, &dy) &&
           add_at_point(self, json_pack("{ss sf sf}", "type", "scroll", "dx", dx * magnitude, "dy",
                                        dy * magnitude));
}

static bool scroll_document(struct translation *self, const struct model_action *row)
{
    (void)row;
    int dx;
    int dy;
    if (!translation_read_direction(self, "direction", &dx, &dy))
        return false;
    if (dy)
        return add_keys(self, dy > 0 ? "Page_Down" : "Page_Up");
    return translation_add(self, "{ss si si si}", "type", "scroll", "x", RANGE / 2, "y", RANGE / 2,
                           "dx", dx * RANGE / 2);
}

static bool type(struct translation *self, const struct model_action *row)
{
    return translation_add_text(self, row) &&
           (!json_is_true(translation_argument(self, "press_enter")) || add_keys(self, "Enter"));
}

static bool type_at(struct translation *self, const struct model_action *row)
{
    bool clears = !json_is_false(translation_argument(self, "clear_before_typing"));
    return click(self, row) && (!clears || add_keys(self, "ctrl+a Delete")) && type(self, row);
}

/* The keys come as `key` or `keys`, in a string or a list. */
static bool key(struct translation *self, const struct model_action *row)
{
    json_t *keys = translation_argument(self, translation_argument(self, "key") ? "key" : "keys");
    return translation_add(self, "{ss so*}", "type", row->word, "keys",
                           json_is_array(keys) ? translation_join_keys(keys) : json_incref(keys));
}

static bool shortcut(struct translation *self, const struct model_action *row)
{
    return add_keys(self, row->word);
}

/* It goes through the focused browser's address bar. Delete drops what that has completed. */
static bool navigate(struct translation *self, const struct model_action *row)
{
    const char *url =
        row->word ? row->word : json_string_value(translation_require(self, "url", JSON_STRING));
    return url && add_keys(self, "ctrl+l") &&
           translation_add(self, "{ss ss}", "type", "type", "text", url) &&
           add_keys(self, "Delete Enter");
}

/* clang-format off */
static const struct model_action table[] = {
    {"take_screenshot",  NULL,                 NULL,         0},
    {"click",            click,                "left",       1},
    {"double_click",     click,                "left",       2},
    {"triple_click",     click,                "left",       3},
    {"middle_click",     click,                "middle",     1},
    {"right_click",      click,                "right",      1},
    {"move",             point,                "move",       0},
    {"mouse_down",       point,                "mouse_down", 0},
    {"mouse_up",         point,                "mouse_up",   0},
    {"drag_and_drop",    drag,                 NULL,         0},
    {"scroll",           scroll,               NULL,         0},
    {"type",             type,                 NULL,         0},
    {"press_key",        key,                  "key",        0},
    {"hotkey",           key,                  "key",        0},
    {"key_down",         key,                  "key_down",   0},
    {"key_up",           key,                  "key_up",     0},
    {"wait",             translation_add_wait, "seconds",    1},
    {"navigate",         navigate,             NULL,         0},
    {"go_back",          shortcut,             "alt+Left",   0},
    {"go_forward",       shortcut,             "alt+Right",  0},

    {"open_web_browser", NULL,                 NULL,         0},
    {"click_at",         click,                "left",       1},
    {"hover_at",         point,                "move",       0},
    {"type_text_at",     type_at,              "left",       1},
    {"scroll_at",        scroll,               NULL,         0},
    {"scroll_document",  scroll_document,      NULL,         0},
    {"key_combination",  key,                  "key",        0},
    {"wait_5_seconds",   translation_add_wait, NULL,         5},
    {"search",           navigate,             "https://www.google.com", 0},
    {0},
};
/* clang-format on */

/* It takes a function call, whose arguments two of Google's APIs name differently. */
bool gemini_translate(struct translation *self, const json_t *action)
{
    self->picture = box_at(0, 0, RANGE, RANGE);
    const json_t *arguments = json_object_get(action, "args");
    return translation_run(self, table, json_string_value(json_object_get(action, "name")),
                           arguments ? arguments : json_object_get(action, "arguments"));
}
