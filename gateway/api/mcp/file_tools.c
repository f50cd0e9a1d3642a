/* api/mcp/file_tools.c: the tools for the files beneath --files-root. */
#include <inttypes.h>
#include <string.h>

#include "api/mcp/tool_lists.h"
#include "util/text.h"

static void show_file(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    struct download *download = self->inner.download;
    uint64_t size = (uint64_t)download->state.st_size;
    const char *bytes = buffer_text(&download->piece);
    size_t length = tool_cut_length(bytes, download->piece.length, TOOL_MAX_TEXT);
    uint64_t end = download->offset - download->piece.length + length;
    if (size == 0) {
        tool_say(self, "[the file is empty]");
    } else if (memchr(bytes, '\0', length)) {
        tool_fail(self, "not_text: the file holds %" PRIu64 " bytes that are not text.", size);
    } else {
        struct buffer out = {0};
        buffer_put(&out, bytes, length);
        if (end < size)
            buffer_printf(&out,
                          "\n[%" PRIu64 " more bytes: call read_file with offset %" PRIu64 "]",
                          size - end, end);
        tool_put_text(self, &out);
    }
}

static void read_file(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    tool_ask(self, "GET", "/files", "", json_pack("{sO}", "path", tool_argument(self, "path")),
             show_file);
    double offset = tool_number(self, "offset", 0);
    if (offset > 0)
        snprintf(self->inner.range, sizeof self->inner.range, "bytes=%.0f-", offset);
}

static void confirm_writing(struct tool_call *self, const json_t *entry)
{
    tool_say(self, "%s the file, with %" PRIu64 " bytes.", entry ? "Made" : "Replaced",
             self->inner.stated_size);
}

static void write_file(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    tool_ask(self, "PUT", "/files", "", json_pack("{sO}", "path", tool_argument(self, "path")),
             confirm_writing);
    self->inner.content = tool_text(self, "text");
    self->inner.stated_size = strlen(self->inner.content);
}

static void put_entry(struct buffer *out, const json_t *entry)
{
    text_put_escaped(out, text_at(entry, "path"), TEXT_PLAIN);
    if (strcmp(text_at(entry, "type"), "dir") == 0)
        buffer_printf(out, "/\n");
    else
        buffer_printf(out, "  %lld bytes  %.19sZ\n",
                      (long long)json_integer_value(json_object_get(entry, "size")),
                      text_at(entry, "modified"));
}

/* The route gives JSON that is written already, and may be megabytes. Only what fits is parsed. */
static void show_list(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    static const char opening[] = "\"entries\":[";
    const char *next = strstr(buffer_text(self->inner.file), opening) + strlen(opening);
    struct buffer out = {0};
    json_error_t parsed;
    json_t *entry;
    while (out.length < TOOL_MAX_TEXT &&
           (entry = json_loads(next, JSON_DISABLE_EOF_CHECK, &parsed))) {
        put_entry(&out, entry);
        json_decref(entry);
        next += parsed.position + (next[parsed.position] == ',');
    }
    if (*next != ']')
        buffer_printf(&out, "[there are more: list one folder, with a depth of 1]");
    else if (out.length == 0)
        buffer_printf(&out, "[the folder is empty]");
    tool_put_text(self, &out);
}

static void list_files(struct tool_call *self, const json_t *answer)
{
    (void)answer;
    tool_ask(self, "GET", "/files/list", "", json_copy(self->arguments), show_list);
}

/* clang-format off */
#define PATH(is_required) {{"path", API_TEXT, .required = (is_required), .max = PATH_MAX - 1}, \
                           .description = "Relative to the shared folder, or absolute and inside it."}

const struct tool file_tools[] = {
    {"list_files", RIGHT_READ_FILES, list_files, .only_reads = true,
     "List the desktop's shared folder, or a folder inside it, with sizes and times.",
     PARAMETERS(PATH(false), {{"depth", API_INTEGER, .min = 1, .max = LISTING_MAX_DEPTH}, .description = "How many levels: 1 by default."})},

    {"read_file", RIGHT_READ_FILES, read_file, .only_reads = true,
     "Read a text file in the desktop's shared folder. A long one comes in parts.",
     PARAMETERS(PATH(true), {{"offset", API_INTEGER, .max = API_MAX_WHOLE}, .description = "The byte to start at."})},

    {"write_file", RIGHT_WRITE_FILES, write_file, .only_reads = false,
     "Write a text file in the desktop's shared folder. It replaces a file of that name, and makes missing folders.",
     PARAMETERS(PATH(true), {{"text", API_TEXT, .required = true, .max = API_MAX_BODY}, .description = "All that the file is to hold."})},
    {0},
};
/* clang-format on */
