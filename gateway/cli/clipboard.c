/* `porthole clipboard` */
#include <string.h>

#include "cli/remote.h"
#include "x11/clipboard.h"

/* As it is, since it is likely to be piped on. */
static void show_text(const json_t *answer)
{
    const json_t *text = json_object_get(answer, "text");
    if (json_is_string(text))
        fputs(json_string_value(text), stdout);
}

enum exit_status command_clipboard(const struct options *options, struct error *error)
{
    return remote_run(options, (struct remote_call){"GET", "/clipboard", NULL, show_text}, error);
}

enum exit_status command_clipboard_set(const struct options *options, struct error *error)
{
    enum {
        READ_SIZE = 64 * 1024
    };
    struct buffer bytes = {0};
    if (options->operand_count > 0)
        buffer_put(&bytes, options->operands[0], strlen(options->operands[0]));
    while (options->operand_count == 0 && bytes.length <= CLIPBOARD_MAX_TEXT && !feof(stdin) &&
           !ferror(stdin))
        bytes.length += fread(buffer_reserve(&bytes, READ_SIZE), 1, READ_SIZE, stdin);

    bool is_too_long = bytes.length > CLIPBOARD_MAX_TEXT;
    json_t *body =
        is_too_long ? NULL : json_pack("{ss%}", "text", buffer_text(&bytes), bytes.length);
    buffer_destroy(&bytes);
    if (body)
        return remote_run(options,
                          (struct remote_call){.method = "PUT", .path = "/clipboard", .body = body},
                          error);
    if (is_too_long)
        error_set(error, "the text is over the limit of %d bytes", CLIPBOARD_MAX_TEXT);
    else
        error_set(error, "the text is not UTF-8; convert it with iconv");
    return EXIT_FAILED;
}
