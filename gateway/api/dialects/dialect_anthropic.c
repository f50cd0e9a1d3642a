/* api/dialects/dialect_anthropic.c: the computer tool from 20241022 on, and the computer toolset.
 */
#include "api/dialects/dialect.h"

static json_t *coordinate(const struct translation *self, size_t axis)
{
    return json_array_get(translation_argument(self, "coordinate"), axis);
}

/* Adds an action of the pointer, and takes it. On those, `text` names the modifiers. */
static bool add_at_coordinate(struct translation *self, json_t *action)
{
    json_array_append_new(self->actions, action);
    json_object_update_new(action, json_pack("{sO* sO* sO*}", "x", coordinate(self, 0), "y",
                                             coordinate(self, 1), "modifiers",
                                             translation_argument(self, "text")));
    const json_t *pair = translation_argument(self, "coordinate");
    return !pair || json_array_size(pair) == 2 ||
           error_set(&self->error, "'coordinate' must be [x, y]");
}

static bool click(struct translation *self, const struct model_action *row)
{
    return add_at_coordinate(
        self, json_pack("{ss ss si}", "type", "click", "button", row->word, "count", row->number));
}

static bool point(struct translation *self, const struct model_action *row)
{
    return add_at_coordinate(self, json_pack("{ss}", "type", row->word));
}

/* In the first version of the tool, a drag starts wherever the pointer is. */
static bool drag(struct translation *self, const struct model_action *row)
{
    (void)row;
    json_t *from = translation_argument(self, "start_coordinate");
    json_t *to = translation_require(self, "coordinate", JSON_ARRAY);
    json_t *modifiers = translation_argument(self, "text");
    if (to && from)
        return translation_add(self, "{ss sO sO sO*}", "type", "drag", "from", from, "to", to,
                               "modifiers", modifiers);
    return to && translation_add(self, "{ss sO*}", "type", "mouse_down", "modifiers", modifiers) &&
           add_at_coordinate(self, json_pack("{ss}", "type", "mouse_up"));
}

static bool scroll(struct translation *self, const struct model_action *row)
{
    (void)row;
    int dx;
    int dy;
    const json_t *amount = translation_require(self, "scroll_amount", JSON_REAL);
    return amount && translation_read_direction(self, "scroll_direction", &dx, &dy) &&
           add_at_coordinate(self,
                             json_pack("{ss sf sb}", "type", "scroll", "amount",
                                       -(dx + dy) * json_number_value(amount), "horizontal", dx));
}

static bool key(struct translation *self, const struct model_action *row)
{
    (void)row;
    json_t *keys = translation_require(self, "text", JSON_STRING);
    return keys && translation_add(self, "{ss sO sO*}", "type", "key", "keys", keys, "repeat",
                                   translation_argument(self, "repeat"));
}

static bool hold_key(struct translation *self, const struct model_action *row)
{
    (void)row;
    json_t *keys = translation_require(self, "text", JSON_STRING);
    const json_t *seconds = keys ? translation_require(self, "duration", JSON_REAL) : NULL;
    return seconds && translation_add(self, "{ss sO sf}", "type", "key", "keys", keys, "hold_ms",
                                      1000 * CLAMP(json_number_value(seconds), -1, 1e9));
}

static bool zoom(struct translation *self, const struct model_action *row)
{
    (void)row;
    self->region = translation_require(self, "region", JSON_ARRAY);
    return self->region != NULL;
}

static bool tell_pointer(struct translation *self, const struct model_action *row)
{
    (void)row;
    self->tells_pointer = true;
    return true;
}

/* clang-format off */
static const struct model_action table[] = {
    {"screenshot",      NULL,                 NULL,         0},
    {"zoom",            zoom,                 NULL,         0},
    {"cursor_position", tell_pointer,         NULL,         0},
    {"mouse_move",      point,                "move",       0},
    {"left_mouse_down", point,                "mouse_down", 0},
    {"left_mouse_up",   point,                "mouse_up",   0},
    {"left_click",      click,                "left",       1},
    {"right_click",     click,                "right",      1},
    {"middle_click",    click,                "middle",     1},
    {"double_click",    click,                "left",       2},
    {"triple_click",    click,                "left",       3},
    {"left_click_drag", drag,                 NULL,         0},
    {"scroll",          scroll,               NULL,         0},
    {"key",             key,                  NULL,         0},
    {"hold_key",        hold_key,             NULL,         0},
    {"type",            translation_add_text, NULL,         0},
    {"wait",            translation_add_wait, "duration",   1},
    {0},
};
/* clang-format on */

/* It takes a tool's input, or the whole block. In a toolset, the block's name is the action. */
bool anthropic_translate(struct translation *self, const json_t *action)
{
    const json_t *input = json_object_get(action, "input");
    const json_t *arguments = input ? input : action;
    const json_t *name = json_object_get(arguments, "action");
    return translation_run(
        self, table, json_string_value(name ? name : json_object_get(action, "name")), arguments);
}
