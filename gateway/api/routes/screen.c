/* api/routes/screen.c: /screen and /screenshot. */
#include <string.h>

#include "api/routes/handlers.h"

enum {
    DEFAULT_QUALITY = 85,
    DEFAULT_TIMEOUT_MS = 5000, /* on top of the quiet that is asked for */
};

#define WORK_TIMEOUT_US (10 * SECOND_US) /* on top of the timeout */

void handle_get_screen(struct api_call *call)
{
    const struct window_tree *tree = require_windows(call);
    if (!tree)
        return;
    box_t screen = stream_sizes(call->parts->stream, api_rights(call)).screen;
    api_answer(call, 200,
               json_pack("{si si s{si si}}", "width", screen.x2, "height", screen.y2, "pointer",
                         "x", tree->pointer_x, "y", tree->pointer_y));
}

static bool read_order(struct api_call *call, struct screenshot_order *order)
{
    const char *format = api_text(call, "format");
    bool is_jpeg = format && (strcasecmp(format, "jpeg") == 0 || strcasecmp(format, "jpg") == 0);
    double quiet_ms = api_number(call, "settle_ms");
    *order = (struct screenshot_order){
        .format = is_jpeg ? STILL_JPEG : STILL_PNG,
        .quality = (int)api_number_or(call, "quality", DEFAULT_QUALITY),
        .with_pointer = api_boolean(call, "pointer", false),
        .quiet_us = (uint64_t)(quiet_ms * MILLISECOND_US),
        .timeout_us = (uint64_t)(api_number_or(call, "timeout_ms", quiet_ms + DEFAULT_TIMEOUT_MS) *
                                 MILLISECOND_US),
        .known_tags = call->known_tags,
    };
    return !format || is_jpeg || strcasecmp(format, "png") == 0 ||
           api_fail(call, 400, "bad_request", "'format' must be png or jpeg, not '%s'", format);
}

static void free_screenshot(void *work)
{
    screenshot_free(work);
}

static void start_screenshot(struct api_call *call)
{
    struct screenshot_order order;
    const struct window *window;
    if (!read_order(call, &order) || !require_display(call) || !require_window(call, &window))
        return;
    if (window && !window->is_viewable) {
        api_fail(call, 409, "window_minimised",
                 "window 0x%x is minimised, and so has no pixels; any input for it restores it",
                 window->id);
        return;
    }
    order.window = window ? window->id : 0;
    call->work = screenshots_add(call->parts->screenshots, order);
    call->free_work = free_screenshot;
    api_set_timeout(call, order.timeout_us + WORK_TIMEOUT_US);
}

static void answer_with(struct api_call *call, struct screenshot *screenshot)
{
    screenshot_collect(screenshot);
    api_answer(call, screenshot->file.length ? 200 : 304, NULL);
    snprintf(call->header, sizeof call->header, "ETag: %s\r\nPorthole-Settled: %s\r\n",
             screenshot->tag, screenshot->has_settled ? "true" : "false");
    if (screenshot->file.length) {
        call->file = &screenshot->file;
        call->file_type = screenshot->order.format == STILL_PNG ? "image/png" : "image/jpeg";
    }
}

void handle_screenshot(struct api_call *call)
{

    if (!call->work)
        start_screenshot(call);
    struct screenshot *screenshot = call->work;
    if (!screenshot)
        return;
    if (screenshot->state == SCREENSHOT_DONE)
        answer_with(call, screenshot);
    else if (screenshot->state == SCREENSHOT_WINDOW_GONE)
        api_fail(call, 404, "window_not_found", "the window was closed or minimised meanwhile");
    else if (screenshot->state == SCREENSHOT_DISPLAY_LOST || call->is_overdue)
        api_fail(call, 503, "display_lost", "the X server has gone, or does not answer");
}
