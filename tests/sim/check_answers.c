/* Judges each answer of the API. */
#include "world.h"

static void check_screenshot(const struct call *call, const struct buffer *png)
{
    enum {
        WIDTH_AT = 16,
        DATA_AT = 41,
    };
    uint32_t pixels[1024];
    uint8_t
        row[1 + 3 * ARRAY_LENGTH(pixels)]; /* the top one, after the byte that names no filter */
    uint32_t width = MIN(read_u32(png->data + WIDTH_AT), ARRAY_LENGTH(pixels));
    uLongf size = 1 + 3 * width;
    uncompress(row, &size, png->data + DATA_AT, png->length - DATA_AT);
    CHECK(size == 1 + 3 * width && row[0] == 0, "the screenshot cannot be read");
    for (uint32_t x = 0; x < width; x++)
        pixels[x] = read_u32(row + 3 * x) & PIXEL_RGB;
    marks_check_pixels(&call->world->marks, THE_API, pixels, (int)width, "a screenshot");
    count(SAW_SCREENSHOT);
}

static void check_status(const struct call *call)
{
    const struct world *world = call->world;
    int status = call->api.status;
    bool shows_screen = call_is(call, "GET", "/screenshot") || call_is(call, "GET", "/clipboard") ||
                        call_is(call, "GET", "/windows");
    CHECK(!shows_screen || !world->turn.is_private || status == 423,
          "%s was answered with %d in a private turn", call->order.path, status);
    if (status == 423) {
        count(SAW_LOCKED);
        CHECK(world->turn.kind != TURN_AGENT ||
                  world->turn.changed.running_us >= call->made.running_us,
              "%s was refused for a turn that nobody has", call->order.path);
    }
    /* A call waits 5 s for the display, and several pauses that go unnoticed can use those up. */
    CHECK(status < 500 || (status == 507 && kernel_has_refused_write()) ||
              !world->backend.is_connected ||
              missed_pauses_us(call->made, 5 * SECOND_US) > 4 * SECOND_US ||
              world->desktop.thaws_us + SECOND_US >= call->made_us,
          "%s was answered with %d, though the display is well", call->order.path, status);
    CHECK(status != 400 && status != 401, "%s was not understood", call->order.path);
}

void answers_check(const struct call *call)
{
    const struct buffer *file = call->api.file;
    char *text = json_dumps(call->api.answer, JSON_COMPACT);
    trace("%s %s: %d %.200s", call->order.method, call->order.path, call->api.status,
          text ? text : "");
    if (text)
        marks_check_text(&call->world->marks, THE_API, text, strlen(text), call->order.path);
    free(text);
    if (file)
        trace_bytes(file->data, file->length);
    if (file && call_is(call, "GET", "/screenshot"))
        check_screenshot(call, file);
    check_status(call);
    if (strstr(call->order.path, "/control/requests/"))
        request_check_answer(call);
    counts_check_answer(call);
}
