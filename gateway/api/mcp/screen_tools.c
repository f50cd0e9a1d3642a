/* api/mcp/screen_tools.c: the tools that see and use the whole desktop. */
#include <math.h>
#include <string.h>

#include "api/mcp/tool_lists.h"
#include "screen/scale.h"
#include "util/base64.h"

/* Models' services shrink a larger picture unasked, and the model's points would then miss. */
#define MAX_PICTURE_PIXELS 1.1e6
#define MAX_PICTURE_SIDE 1456.0

/* Works out the pictures' size from an answer of GET /screen, and keeps it as the call's state. */
static const box_t *choose_size(struct tool_call *self, const json_t *screen)
{
    double width = MAX(json_number_value(json_object_get(screen, "width")), 1);
    double height = MAX(json_number_value(json_object_get(screen, "height")), 1);
    double scale = MIN(sqrt(MAX_PICTURE_PIXELS / (width * height)),
                       MIN(MAX_PICTURE_SIDE / MAX(width, height), 1));
    box_t *size = self->state = must_calloc(1, sizeof *size);
    *size = scale_fit((box_t){0, 0, (int)width, (int)height}, (int)ceil(width * scale),
                      (int)ceil(height * scale));
    return size;
}

/* Puts a picture after the result's text, and takes it. */
static void add_picture(struct tool_call *self, json_t *base64)
{
    json_array_append_new(
        json_object_get(self->result, "content"),
        json_pack("{ss so ss}", "type", "image", "data", base64, "mimeType", "image/png"));
}

static void note_look(struct tool_call *self, json_int_t epoch)
{
    *self->last_look = (struct last_look){epoch, epoch};
}

static void show_screenshot(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    static const char header[] = "Porthole-Epoch: ";
    const char *epoch = strstr(self->inner.header, header);
    const box_t *size = self->state;
    note_look(self, epoch ? strtoll(epoch + strlen(header), NULL, 10) : 0);
    tool_say(self, "The picture is %dx%d.", size->x2, size->y2);
    struct buffer text = {0};
    base64_encode(&text, self->inner.file->data, self->inner.file->length);
    add_picture(self, json_stringn_nocheck((const char *)text.data, text.length));
    buffer_destroy(&text);
}

static void take_screenshot(struct tool_call *self, const json_t *screen)
{
    const box_t *size = choose_size(self, screen);
    tool_ask(self, "GET", "/screenshot", "",
             json_pack("{si si sb sO*}", "width", size->x2, "height", size->y2, "pointer", true,
                       "settle_ms", tool_argument(self, "settle_ms")),
             show_screenshot);
}

static void start_screenshot(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    tool_ask(self, "GET", "/screen", "", json_object(), take_screenshot);
}

static void show_outcome(struct tool_call *self, const json_t *answer)
{
    const char *text = text_at(answer, "text");
    bool has_settled = json_is_true(json_object_get(answer, "settled"));
    if (!tool_argument(self, "region"))
        note_look(self, json_integer_value(json_object_get(answer, "epoch")));
    tool_say(self, "%s.%s", *text ? text : "Done",
             has_settled ? "" : " The screen is still changing.");
    add_picture(self, json_incref(json_object_get(answer, "image")));
}

static void run_action(struct tool_call *self, const json_t *screen)
{
    const box_t *size = choose_size(self, screen);
    tool_ask(self, "POST", "/computer", "",
             json_pack("{ss sO s[ii] sI}", "dialect", "anthropic", "action", self->arguments,
                       "size", size->x2, size->y2, "epoch", self->last_look->at_picture),
             show_outcome);
}

static void start_action(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    tool_ask(self, "GET", "/screen", "", json_object(), run_action);
}

#define NUMBERS "{\"items\": {\"type\": \"number\"}}"

/* clang-format off */
const struct tool screen_tools[] = {
    {"screenshot", RIGHT_SEE_PIXELS, start_screenshot, .only_reads = true,
     "Take a picture of the Linux desktop. The computer tool's coordinates are pixels of this picture.",
     PARAMETERS({{"settle_ms", API_NUMBER, .max = 10000},
                 .description = "First wait until the screen has been still for this long."})},

    {"computer", RIGHT_SEND_INPUT | RIGHT_SEE_PIXELS, start_action, .only_reads = false,
     "Use the desktop's mouse or keyboard. Waits for the screen to settle and returns a new picture, "
     "so no screenshot is needed afterwards.",
     PARAMETERS({{"action", API_TEXT, .required = true, .max = 80}, "What to do. zoom enlarges a region, and changes nothing.",
                 "{\"enum\": [\"left_click\", \"right_click\", \"middle_click\", \"double_click\", \"triple_click\","
                 "\"mouse_move\", \"left_click_drag\", \"left_mouse_down\", \"left_mouse_up\", \"scroll\", \"type\","
                 "\"key\", \"hold_key\", \"wait\", \"zoom\", \"cursor_position\"]}"},
                {{"coordinate", .type = API_LIST}, "[x, y] from the top left: where to click, move or scroll, or where a drag ends.", NUMBERS},
                {{"start_coordinate", .type = API_LIST}, "[x, y] where a drag starts.", NUMBERS},
                {{"text", API_TEXT, .max = 100000},
                 .description = "For type, the text. For key and hold_key, keys such as Enter or ctrl+a. For the mouse, modifiers to hold."},
                {{"scroll_direction", API_TEXT, .max = 80}, "For scroll.", "{\"enum\": [\"up\", \"down\", \"left\", \"right\"]}"},
                {{"scroll_amount", API_INTEGER, .min = 1, .max = 100}, .description = "For scroll: notches of the wheel."},
                {{"duration", API_NUMBER, .max = 30}, .description = "For wait and hold_key: seconds."},
                {{"region", .type = API_LIST}, "For zoom: [x1, y1, x2, y2].", NUMBERS})},
    {0},
};
/* clang-format on */
