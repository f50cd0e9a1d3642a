/* api/dialects/dialect_openai.c: the actions of the Responses API's computer tool. */
#include <string.h>

#include "api/dialects/dialect.h"

/* Adds an action of the pointer, and takes it. On those, `keys` are the modifiers. */
static bool add_with_keys(struct translation *self, json_t *action)
{
    json_object_update_new(action,
                           json_pack("{sO* sO* so*}", "x", translation_argument(self, "x"), "y",
                                     translation_argument(self, "y"), "modifiers",
                                     translation_join_keys(translation_argument(self, "keys"))));
    json_array_append_new(self->actions, action);
    return true;
}

static bool click(struct translation *self, const struct model_action *row)
{
    const char *button = json_string_value(translation_argument(self, "button"));
    return add_with_keys(self, json_pack("{ss ss* si}", "type", "click", "button",
                                         button && strcmp(button, "wheel") == 0 ? "middle" : button,
                                         "count", row->number));
}

static bool move(struct translation *self, const struct model_action *row)
{
    (void)row;
    return add_with_keys(self, json_pack("{ss}", "type", "move"));
}

static bool drag(struct translation *self, const struct model_action *row)
{
    (void)row;
    const json_t *path = translation_require(self, "path", JSON_ARRAY);
    if (!path)
        return false;
    json_t *pairs = json_array();
    for (size_t i = 0; i < json_array_size(path); i++) {
        const json_t *point = json_array_get(path, i);
        json_array_append_new(
            pairs, json_pack("[O?O?]", json_object_get(point, "x"), json_object_get(point, "y")));
    }
    return add_with_keys(self, json_pack("{ss so}", "type", "drag", "path", pairs));
}

static bool scroll(struct translation *self, const struct model_action *row)
{
    (void)row;
    return add_with_keys(self, json_pack("{ss sO* sO*}", "type", "scroll", "dx",
                                         translation_argument(self, "scroll_x"), "dy",
                                         translation_argument(self, "scroll_y")));
}

static bool keypress(struct translation *self, const struct model_action *row)
{
    (void)row;
    const json_t *keys = translation_require(self, "keys", JSON_ARRAY);
    return keys &&
           translation_add(self, "{ss so*}", "type", "key", "keys", translation_join_keys(keys));
}

/* clang-format off */
static const struct model_action table[] = {
    {"screenshot",   NULL,                 NULL, 0},
    {"click",        click,                NULL, 1},
    {"double_click", click,                NULL, 2},
    {"move",         move,                 NULL, 0},
    {"drag",         drag,                 NULL, 0},
    {"scroll",       scroll,               NULL, 0},
    {"keypress",     keypress,             NULL, 0},
    {"type",         translation_add_text, NULL, 0},
    {"wait",         translation_add_wait, NULL, 1},
    {0},
};
/* clang-format on */

static bool translate_one(struct translation *self, const json_t *action)
{
    return translation_run(self, table, json_string_value(json_object_get(action, "type")), action);
}

/* It takes an action, a list of them, or the whole computer_call, which has one or the other. */
bool openai_translate(struct translation *self, const json_t *action)
{
    const json_t *list = json_is_array(action) ? action : json_object_get(action, "actions");
    const json_t *one = json_object_get(action, "action");
    if (json_array_size(list) == 0)
        return translate_one(self, json_is_object(one) ? one : action);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!translate_one(self, json_array_get(list, i)))
            return false;
    return true;
}
