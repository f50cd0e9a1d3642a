/* api/routes/screen.c: /screen and /screenshot. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "api/routes/handlers.h"
#include "screen/scale.h"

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

static bool read_region(struct api_call *call, box_t whole, box_t *region)
{
    const char *next = api_text(call, "region");
    *region = whole;
    if (!next)
        return true;
    int numbers[4] = {0};
    bool is_good = true;
    for (size_t i = 0; is_good && i < ARRAY_LENGTH(numbers); i++) {
        char *end;
        long number = strtol(next, &end, 10);
        is_good =
            end > next && *end == (i < 3 ? ',' : '\0') && number >= 0 && number <= FRAME_MAX_SIDE;
        numbers[i] = (int)number;
        next = end + 1;
    }
    if (is_good)
        *region = box_at(numbers[0], numbers[1], numbers[2], numbers[3]);
    return (is_good && !box_is_empty(*region) && box_contains(whole, *region)) ||
           api_fail(call, 400, "bad_request",
                    "'region' must be X,Y,WIDTH,HEIGHT, and lie within the picture, which is %dx%d",
                    whole.x2, whole.y2);
}

/* Reads the part to show, and its size. A region may be enlarged, and the whole picture is not. */
static bool read_shape(struct api_call *call, const struct window *window,
                       struct screenshot_order *order)
{
    const struct display_frames *frames = &call->parts->display->frames;
    box_t bounds = window ? window_content(window) : frames->screen(frames);
    box_t whole = box_at(0, 0, box_width(bounds), box_height(bounds));
    box_t region;
    if (!read_region(call, whole, &region))
        return false;
    int width = (int)api_number(call, "width");
    int height = (int)api_number(call, "height");
    box_t size = width || height ? scale_fit(region, width, height) : (box_t){0};
    if (api_text(call, "region"))
        order->region = region;
    if (api_text(call, "region") || box_contains(whole, size))
        order->size = size;
    return true;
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
    if (!read_shape(call, window, &order))
        return;
    order.window = window ? window->id : 0;
    call->noted = turns_report(call->parts->turns).epoch;
    call->work = screenshots_add(call->parts->screenshots, order);
    call->free_work = free_screenshot;
    api_set_timeout(call, order.timeout_us + WORK_TIMEOUT_US);
}

static void answer_with(struct api_call *call, struct screenshot *screenshot)
{
    screenshot_collect(screenshot);
    api_answer(call, screenshot->file.length ? 200 : 304, NULL);
    api_add_header(call, "ETag: %s", screenshot->tag);
    api_add_header(call, "Porthole-Settled: %s", screenshot->has_settled ? "true" : "false");
    api_add_header(call, "Porthole-Epoch: %" PRIu64, call->noted);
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
