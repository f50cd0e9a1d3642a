/* api/routes/windows.c: /windows. */
#include <string.h>

#include "api/routes/handlers.h"
#include "display/window_id.h"
#include "util/text.h"

static bool matches(const struct api_call *call, const struct window *window, const json_t *title)
{
    const char *class_name = api_text(call, "class");
    const char *words = api_text(call, "title");
    return (!words || text_contains_folded(json_string_value(title), words)) &&
           (!class_name || text_contains_folded(window->class_name, class_name) ||
            text_contains_folded(window->instance_name, class_name));
}

static json_t *describe_window(const struct window *window, json_t *title, bool is_active)
{
    box_t box = window_content(window);
    return json_pack("{sI sO ss so si si si si sb sb}", "id", (json_int_t)window->id, "title",
                     title, "class", window->class_name, "pid", api_id(window->pid), "x", box.x1,
                     "y", box.y1, "width", box_width(box), "height", box_height(box), "active",
                     is_active, "minimised", !window->is_viewable);
}

void handle_list_windows(struct api_call *call)
{
    const struct window_tree *tree = require_windows(call);
    if (!tree)
        return;
    const struct window *active = window_tree_find_app(tree, WINDOW_ID_ACTIVE);
    struct display_windows *windows = &call->parts->display->windows;
    json_t *list = json_array();
    for (const struct window *window = tree->windows; window < tree->windows + tree->count;
         window++) {
        json_t *title =
            window_tree_lists(tree, window) ? describe_title(call->parts, window) : NULL;
        if (title && matches(call, window, title))
            json_array_append_new(list, describe_window(window, title, window == active));
        json_decref(title);
    }

    if (json_array_size(list) == 0 && call->may_wait)
        windows->scan_later(windows);
    else
        api_answer(call, 200, json_pack("{sO}", "windows", list));
    json_decref(list);
}
