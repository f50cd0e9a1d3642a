/* cli/commands/clipboard.c: `porthole clipboard`. */
#include "display/clipboard.h"
#include "cli/core/remote.h"

/* Prints the text unescaped, since it is likely to be piped on. */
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
    json_t *text = read_text_operand(options, CLIPBOARD_MAX_TEXT, error);
    if (!text)
        return EXIT_FAILED;
    return remote_run(options,
                      (struct remote_call){.method = "PUT",
                                           .path = "/clipboard",
                                           .body = json_pack("{so}", "text", text)},
                      error);
}
