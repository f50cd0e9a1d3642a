#include "cli/core/options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/core/spelling.h"

struct option {
    const char *name;
    const char *value_name; /* NULL for a switch */
    unsigned groups;
    value_parser *parse;
    size_t offset;
    const char *fallback;
    const char *help;
};

#define FIELD(member) offsetof(struct options, member)

/* clang-format off */
static const struct option table[] = {
    {"size", "WxH", OPTIONS_DESKTOP, parse_size, FIELD(size), "1280x800",
     "the size of the new screen"},
    {"display", ":N", OPTIONS_GATEWAY | OPTIONS_CLIENT, parse_text, FIELD(display), NULL,
     "the X display (default: $DISPLAY; for `desktop`, the first free one)"},
    {"listen", "HOST:PORT", OPTIONS_GATEWAY, parse_endpoint, FIELD(listen), "127.0.0.1:6080",
     "where to serve; port 0 takes a free one"},
    {"public-url", "URL", OPTIONS_GATEWAY | OPTIONS_SIGN, parse_url, FIELD(public_url), NULL,
     "the address at which browsers reach the gateway, with any path prefix; links start with it (default: from --listen)"},
    {"allow-origin", "ORIGIN", OPTIONS_GATEWAY, parse_origins, FIELD(origins), NULL,
     "a site that may embed and connect; repeat it, or use commas"},
    {"window", "ID", OPTIONS_GATEWAY | OPTIONS_START | OPTIONS_SWITCH, parse_window, FIELD(window), NULL,
     "stream this window instead of the desktop: decimal, 0x hexadecimal or `active`"},
    {"no-stream", NULL, OPTIONS_GATEWAY, parse_switch, FIELD(no_stream), NULL,
     "wait for `porthole stream start`"},
    {"view-only", NULL, OPTIONS_GATEWAY | OPTIONS_START, parse_switch, FIELD(view_only), NULL,
     "no viewer may control, whatever its key"},
    {"no-auth", NULL, OPTIONS_GATEWAY | OPTIONS_START, parse_switch, FIELD(no_auth), NULL,
     "a viewer with no key may control; foreign origins and hosts are refused"},
    {"clipboard", "WAYS", OPTIONS_GATEWAY, parse_clipboard_ways, FIELD(clipboard), "both",
     "which way a controller's clipboard goes: both, in (to the sandbox), out or off"},
    {"allow-resize", NULL, OPTIONS_GATEWAY, parse_switch, FIELD(allow_resize), NULL,
     "a person who drives may fit the desktop to their view, until they hand back"},
    {"max-fps", "N", OPTIONS_GATEWAY, parse_rate, FIELD(broadcast.limits.max_fps), NULL,
     "capture at most this many frames a second (default: a little over 60)"},
    {"max-cpu", "PERCENT", OPTIONS_GATEWAY, parse_percent, FIELD(broadcast.limits.max_cpu_percent), NULL,
     "capture fewer frames rather than use more than this share of one core, such as 25"},
    {"no-h264", NULL, OPTIONS_GATEWAY, parse_switch, FIELD(broadcast.no_h264), NULL,
     "send video as JPEG, also to viewers that offer H.264"},
    {"lock-xtest", NULL, OPTIONS_GATEWAY, parse_switch, FIELD(lock_xtest), NULL,
     "while a person drives, keep out programs that fake input themselves, such as xdotool"},
    {"webhook", "URL", OPTIONS_GATEWAY, parse_url_with_query, FIELD(webhook), NULL,
     "post every event there, as signed JSON"},
    {"webhook-secret-file", "FILE", OPTIONS_GATEWAY, parse_text, FIELD(webhook_secret_file), NULL,
     "what those posts are signed with (default: the API's token)"},
    {"control-key-file", "FILE", OPTIONS_GATEWAY, parse_text, FIELD(control_key_file), NULL,
     "the standing control key, for a link that outlives a restart"},
    {"view-key-file", "FILE", OPTIONS_GATEWAY, parse_text, FIELD(view_key_file), NULL,
     "the standing view key"},
    {"name", "NAME", OPTIONS_GATEWAY | OPTIONS_DERIVE, parse_name, FIELD(name), NULL,
     "the sandbox's name, which a signed link has as its audience"},
    {"link-secret-file", "FILE", OPTIONS_GATEWAY | OPTIONS_SIGN, parse_text, FIELD(link_secret_file), NULL,
     "this sandbox's secret, with which links are signed"},
    {"master-secret-file", "FILE", OPTIONS_DERIVE, parse_text, FIELD(master_secret_file), NULL,
     "the backend's secret, from which each sandbox's is derived; keep it out of the sandboxes"},
    {"revoked-file", "FILE", OPTIONS_GATEWAY, parse_text, FIELD(revoked_file), NULL,
     "where revoked links are kept (default: under $XDG_STATE_HOME/porthole)"},
    {"token-file", "FILE", OPTIONS_GATEWAY | OPTIONS_CLIENT, parse_text, FIELD(token_file), NULL,
     "the API's token (default: $PORTHOLE_TOKEN, or else one that the gateway makes)"},
    {"agent-token-file", "FILE", OPTIONS_GATEWAY, parse_text, FIELD(agent_token_file), NULL,
     "a second token, which may only see, act and ask for a person"},
    {"no-launch", NULL, OPTIONS_GATEWAY, parse_switch, FIELD(no_launch), NULL,
     "the API starts no programs"},
    {"allow-commands", NULL, OPTIONS_GATEWAY, parse_switch, FIELD(allow_commands), NULL,
     "the API may run commands, and read their output"},
    {"files-root", "DIR", OPTIONS_GATEWAY, parse_text, FIELD(files_root), NULL,
     "the API, and a driver whose link allows it, may move files into and out of this folder"},
    {"run-as", "USER", OPTIONS_GATEWAY, parse_text, FIELD(run_as), NULL,
     "programs, commands and files belong to this user, who cannot read the gateway's secrets; needs root"},
    {"browser", NULL, OPTIONS_GATEWAY, parse_switch, FIELD(browser), NULL,
     "the API may read and act on the pages of a Chromium, which starts at its first use"},
    {"browser-command", "COMMAND", OPTIONS_GATEWAY, parse_text, FIELD(browser_command), NULL,
     "what starts that browser, with any flags of your own (default: chromium)"},
    {"browser-profile", "DIR", OPTIONS_GATEWAY, parse_text, FIELD(browser_profile), NULL,
     "keep its sign-ins here between runs (default: a folder that is removed)"},
    {"browser-cdp", "URL", OPTIONS_GATEWAY, parse_debugging_url, FIELD(browser_cdp), NULL,
     "use the Chromium that has this debugging port instead, such as http://127.0.0.1:9222"},
    {"mcp-server", "NAME=COMMAND", OPTIONS_GATEWAY, parse_mcp_server, FIELD(mcp_servers), NULL,
     "offer this stdio MCP server at /mcp/NAME, except while a person drives; repeat the flag for more"},
    {"record-dir", "DIR", OPTIONS_GATEWAY, parse_text, FIELD(record_dir), NULL,
     "the API may record the screen into this folder, with private turns left out"},
    {"record", NULL, OPTIONS_GATEWAY, parse_switch, FIELD(record), NULL,
     "record from the start"},
    {"record-max-size", "SIZE", OPTIONS_GATEWAY, parse_bytes, FIELD(record_max_size), "1G",
     "a recording stops at this size, such as 200M"},
    {"tls-cert", "FILE", OPTIONS_GATEWAY, parse_text, FIELD(tls_cert), NULL,
     "serve TLS with this certificate chain; SIGHUP reloads it"},
    {"tls-key", "FILE", OPTIONS_GATEWAY, parse_text, FIELD(tls_key), NULL,
     "the certificate's private key"},
    {"vnc-listen", "HOST:PORT", OPTIONS_GATEWAY, parse_endpoint, FIELD(vnc_listen), NULL,
     "also serve plain RFB, for native viewers; the password is a key's first 8 characters"},
    {"vnc-auth", NULL, OPTIONS_GATEWAY, parse_choice, FIELD(vnc_auth), NULL,
     "offer that weak password on the WebSocket too, to a viewer that brings no key"},
    {"idle-exit", "DURATION", OPTIONS_GATEWAY, parse_lifetime, FIELD(idle_exit_us), NULL,
     "exit after this long, such as 15m, with no viewer and no use of the API"},
    {"log-format", "FORMAT", OPTIONS_GATEWAY, parse_log_format, FIELD(log_format), "text",
     "text or json"},
    {"print-links", NULL, OPTIONS_GATEWAY, parse_switch, FIELD(print_links), NULL,
     "print the links even though stdout is not a terminal"},

    {"url", "URL", OPTIONS_CLIENT, parse_url, FIELD(url), NULL,
     "the gateway, if it is not the one on the display"},
    {"ca-file", "FILE", OPTIONS_CLIENT, parse_text, FIELD(ca_file), NULL,
     "with --url, trust this certificate instead of the system's"},
    {"json", NULL, OPTIONS_CLIENT | OPTIONS_SIGN, parse_switch, FIELD(json), NULL,
     "print the API's answer as it is"},
    {"role", "ROLE", OPTIONS_LINK | OPTIONS_SIGN, parse_text, FIELD(role), "view",
     "view or control"},
    {"ttl", "DURATION", OPTIONS_LINK, parse_lifetime, FIELD(ttl_us), NULL,
     "how long the link lives, such as 30s, 15m or 2h (default: as long as the stream)"},
    {"ttl", "DURATION", OPTIONS_SIGN, parse_lifetime, FIELD(ttl_us), "1h",
     "how long the link lives; at most 24h"},
    {"label", "TEXT", OPTIONS_LINK | OPTIONS_SIGN, parse_text, FIELD(label), NULL,
     "whom the link is for; shown in lists and events"},
    {"single-use", NULL, OPTIONS_LINK, parse_switch, FIELD(single_use), NULL,
     "the link lets only one viewer in"},
    {"files", NULL, OPTIONS_LINK | OPTIONS_SIGN, parse_switch, FIELD(files), NULL,
     "the holder of this control link may move files while driving"},
    {"window", "ID", OPTIONS_LINK | OPTIONS_SIGN, parse_window, FIELD(window), NULL,
     "the link shows nothing unless this window is being streamed"},
    {"recording", "ID", OPTIONS_LINK, parse_text, FIELD(recording), NULL,
     "the link replays this recording, for a day by default, and opens nothing else"},
    {"label", "TEXT", OPTIONS_RECORD, parse_text, FIELD(label), NULL,
     "what the recording is of; shown in lists and in the replay"},
    {"window", "ID", OPTIONS_RECORD, parse_window, FIELD(window), NULL,
     "record only this window (default: whatever is streamed, or the desktop)"},
    {"after", "SEQ", OPTIONS_EVENTS, parse_count, FIELD(after), NULL,
     "only the events after this one"},
    {"class", "TEXT", OPTIONS_WINDOWS, parse_text, FIELD(class_name), NULL,
     "only windows whose class has this in it, ignoring case"},
    {"title", "TEXT", OPTIONS_WINDOWS, parse_text, FIELD(title), NULL,
     "only windows whose title has this in it, ignoring case"},
    {"wait", "DURATION", OPTIONS_EVENTS | OPTIONS_WINDOWS, parse_duration, FIELD(wait_us), NULL,
     "if there is nothing to show yet, wait this long for it"},
    {"wait", "DURATION", OPTIONS_CONTROL, parse_duration, FIELD(wait_us), NULL,
     "first wait this long for a change"},
    {"reason", "TEXT", OPTIONS_REQUEST, parse_text, FIELD(reason), NULL,
     "what the person is to do; the same as the operand"},
    {"timeout", "DURATION", OPTIONS_REQUEST, parse_lifetime, FIELD(timeout_us), "10m",
     "how long to wait for someone to take over"},
    {"no-private", NULL, OPTIONS_REQUEST, parse_switch, FIELD(no_private), NULL,
     "other viewers, and the API, may watch the turn"},
    {"keep-curtain", NULL, OPTIONS_REQUEST, parse_switch, FIELD(keep_curtain), NULL,
     "if the turn ends unfinished, hide the screen until `porthole control release`"},
    {"no-wait", NULL, OPTIONS_REQUEST, parse_switch, FIELD(no_wait), NULL,
     "print the request and return, instead of waiting for its end"},
    {"follow", NULL, OPTIONS_EVENTS, parse_switch, FIELD(follow), NULL,
     "go on printing events as they come, one a line"},
    {"window", "ID", OPTIONS_INPUT, parse_window, FIELD(window), NULL,
     "bring this window forward first; points are then relative to it"},
    {"button", "NAME", OPTIONS_BUTTON, parse_text, FIELD(button), "left",
     "left, middle, right, back or forward"},
    {"count", "N", OPTIONS_CLICK, parse_count, FIELD(count), "1",
     "2 for a double click"},
    {"modifiers", "KEYS", OPTIONS_MOUSE, parse_text, FIELD(modifiers), NULL,
     "hold these down meanwhile, such as ctrl+shift"},
    {"picture-size", "WxH", OPTIONS_MOUSE | OPTIONS_COMPUTER, parse_size, FIELD(picture_size), NULL,
     "the points are in a screenshot of this size"},
    {"epoch", "N", OPTIONS_INPUT | OPTIONS_COMPUTER, parse_count, FIELD(epoch), NULL,
     "do nothing if a person has driven since `porthole computer` gave this epoch"},
    {"repeat", "N", OPTIONS_KEY, parse_count, FIELD(repeat), "1",
     "press each this many times"},
    {"hold", "DURATION", OPTIONS_KEY, parse_duration, FIELD(hold_us), NULL,
     "hold each down for this long"},
    {"output", "FILE", OPTIONS_COMPUTER, parse_text, FIELD(output), NULL,
     "write the picture there, and leave it out of the printed answer"},
    {"width", "N", OPTIONS_SCREENSHOT, parse_count, FIELD(width), NULL,
     "scale it to fit this width"},
    {"height", "N", OPTIONS_SCREENSHOT, parse_count, FIELD(height), NULL,
     "and this height"},
    {"region", "X,Y,W,H", OPTIONS_SCREENSHOT, parse_text, FIELD(region), NULL,
     "only this part"},
    {"window", "ID", OPTIONS_SCREENSHOT, parse_window, FIELD(window), NULL,
     "this window instead of the desktop"},
    {"output", "FILE", OPTIONS_SCREENSHOT, parse_text, FIELD(output), NULL,
     "the same as the operand"},
    {"format", "FORMAT", OPTIONS_SCREENSHOT, parse_text, FIELD(format), NULL,
     "png or jpeg (default: by the file's name, or else png)"},
    {"quality", "N", OPTIONS_SCREENSHOT, parse_count, FIELD(quality), "85",
     "of a JPEG, from 1 to 100"},
    {"pointer", NULL, OPTIONS_SCREENSHOT, parse_switch, FIELD(pointer), NULL,
     "draw the pointer"},
    {"settle", "DURATION", OPTIONS_SCREENSHOT, parse_duration, FIELD(settle_us), NULL,
     "first wait until the picture has been quiet this long, such as 300ms"},
    {"timeout", "DURATION", OPTIONS_SCREENSHOT, parse_lifetime, FIELD(timeout_us), NULL,
     "stop waiting for that after this long (default: 5s more)"},
    {"wait", "DURATION", OPTIONS_LAUNCH, parse_duration, FIELD(wait_us), NULL,
     "wait this long for its window"},
    {"cwd", "DIR", OPTIONS_RUN, parse_text, FIELD(cwd), NULL,
     "where it runs (default: --files-root, or else the home folder)"},
    {"env", "NAME=VALUE", OPTIONS_RUN, parse_variable, FIELD(variables), NULL,
     "a variable for it; repeat the flag for more"},
    {"timeout", "DURATION", OPTIONS_RUN, parse_lifetime, FIELD(timeout_us), NULL,
     "kill it after this long"},
    {"background", NULL, OPTIONS_RUN, parse_switch, FIELD(background), NULL,
     "print its id and return, instead of following it"},
    {"stdin", NULL, OPTIONS_RUN, parse_switch, FIELD(sends_stdin), NULL,
     "give it all of our stdin, up to 8 MiB; with --background, keep its stdin open for `commands write`"},
    {"follow", NULL, OPTIONS_OUTPUT, parse_switch, FIELD(follow), NULL,
     "go on until the command ends, and exit with its status"},
    {"close", NULL, OPTIONS_WRITE, parse_switch, FIELD(close), NULL,
     "then end its stdin"},
    {"depth", "N", OPTIONS_LIST_FILES, parse_count, FIELD(depth), "1",
     "how many levels of folders to list"},
    {"no-overwrite", NULL, OPTIONS_PUT_FILE, parse_switch, FIELD(no_overwrite), NULL,
     "fail if there is a file of that name"},
    {"recursive", NULL, OPTIONS_REMOVE_FILE, parse_switch, FIELD(recursive), NULL,
     "remove a folder with all that is in it"},
    {"scope", "SCOPE", OPTIONS_PAGE, parse_text, FIELD(scope), NULL,
     "viewport or page (default: viewport, or page with --find)"},
    {"find", "TEXT", OPTIONS_PAGE, parse_text, FIELD(find), NULL,
     "only the parts of the page that have this text"},
    {"settle", "DURATION", OPTIONS_PAGE, parse_duration, FIELD(settle_us), NULL,
     "read the page once it has been quiet this long, such as 300ms"},
    {"new-tab", NULL, OPTIONS_PAGE_OPEN, parse_switch, FIELD(new_tab), NULL,
     "open it in a new tab"},
    {"clear", NULL, OPTIONS_PAGE_TYPE, parse_switch, FIELD(clear), NULL,
     "replace the field's text, instead of adding to it"},
};
/* clang-format on */

#define FOR_EACH_OPTION(wanted_groups)                                                             \
    for (const struct option *option = table; option < table + ARRAY_LENGTH(table); option++)      \
        if (option->groups & (wanted_groups))

enum {
    MAX_NAME = 64
};

static bool set(struct options *self, const struct option *option, const char *source,
                const char *text, struct error *error)
{
    struct error cause;
    return option->parse((char *)self + option->offset, text, &cause) ||
           error_set(error, "%s '%.100s': %s", source, text, cause.text);
}

static bool read_environment(struct options *self, const struct option *option, struct error *error)
{
    char name[MAX_NAME];
    snprintf(name, sizeof name, "PORTHOLE_%s", option->name);
    for (char *c = name; *c; c++)
        *c = *c == '-' ? '_' : (char)toupper(*c);

    const char *text = getenv(name);
    if (!text || !*text)
        text = option->fallback;
    return !text || set(self, option, name, text, error);
}

static const struct option *find(unsigned groups, const char *name, size_t length,
                                 struct error *error)
{
    struct spelling spelling = {.typed = name, .typed_length = length};
    FOR_EACH_OPTION (groups) {
        if (strlen(option->name) == length && strncmp(option->name, name, length) == 0)
            return option;
        spelling_consider(&spelling, option->name);
    }
    if (spelling.best)
        error_set(error, "unknown flag --%.*s; did you mean --%s?", (int)length, name,
                  spelling.best);
    else
        error_set(error, "unknown flag --%.*s", (int)length, name);
    return NULL;
}

/* Takes `--name`, `--name=value` or `--name value`, and leaves `*argv` at the last word it took. */
static bool read_flag(struct options *self, unsigned groups, char ***argv, struct error *error)
{
    const char *name = **argv + strlen("--");
    size_t length = strcspn(name, "=");
    const struct option *option = find(groups, name, length, error);
    if (!option)
        return false;

    const char *text = "true";
    if (name[length] == '=')
        text = name + length + 1;
    else if (option->value_name && (*argv)[1] && strncmp((*argv)[1], "--", 2) != 0)
        text = *++*argv;
    else if (option->value_name)
        return error_set(error, "--%s needs a value: --%s %s", option->name, option->name,
                         option->value_name);

    char source[MAX_NAME];
    snprintf(source, sizeof source, "--%s", option->name);
    return set(self, option, source, text, error);
}

bool options_parse(struct options *self, unsigned groups, char **argv, struct error *error)
{
    *self = (struct options){.operands = argv};
    FOR_EACH_OPTION (groups)
        if (!read_environment(self, option, error))
            return false;

    for (bool flags_ended = false; *argv; argv++) {
        char *word = *argv;
        if (flags_ended || word[0] != '-' || !word[1] || isdigit((unsigned char)word[1]))
            self->operands[self->operand_count++] = word;
        else if (strcmp(word, "--") == 0)
            flags_ended = true;
        else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
            self->help = true;
        else if (word[1] != '-')
            return error_set(error, "unknown flag %.60s; flags start with two dashes", word);
        else if (!read_flag(self, groups, &argv, error))
            return false;
    }
    self->operands[self->operand_count] = NULL;
    return true;
}

const char *options_display(const struct options *self)
{
    const char *display = self->display ? self->display : getenv("DISPLAY");
    return display && *display ? display : NULL;
}

void options_describe(unsigned groups,
                      void (*print)(const char *usage, const char *help, FILE *out), FILE *out)
{
    FOR_EACH_OPTION (groups) {
        char usage[MAX_NAME];
        char help[256];
        snprintf(usage, sizeof usage, "--%s %s", option->name,
                 option->value_name ? option->value_name : "");
        snprintf(help, sizeof help, option->fallback ? "%s (default: %s)" : "%s", option->help,
                 option->fallback);
        print(usage, help, out);
    }
}
