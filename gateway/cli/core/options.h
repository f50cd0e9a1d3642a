/* cli/core/options.h: every flag, in one table that also yields --help and the environment's names.
 */
#pragma once

#include <stdio.h>

#include "access/rights.h"
#include "cli/core/values.h"
#include "net/origins.h"
#include "pipeline/broadcast.h"
#include "util/log.h"

/* The groups of flags. A command takes the flags of one or more. */
enum option_group {
    OPTIONS_GATEWAY = 1 << 0,
    OPTIONS_DESKTOP = 1 << 1,
    OPTIONS_CLIENT = 1 << 2,
    OPTIONS_START = 1 << 3,
    OPTIONS_LINK = 1 << 4,
    OPTIONS_EVENTS = 1 << 5,
    OPTIONS_WINDOWS = 1 << 6,
    OPTIONS_SWITCH = 1 << 7,
    OPTIONS_CONTROL = 1 << 8,
    OPTIONS_REQUEST = 1 << 9,
    OPTIONS_INPUT = 1 << 10,
    OPTIONS_BUTTON = 1 << 11,
    OPTIONS_CLICK = 1 << 12,
    OPTIONS_SCREENSHOT = 1 << 13,
    OPTIONS_LAUNCH = 1 << 14,
    OPTIONS_SIGN = 1 << 15,
    OPTIONS_DERIVE = 1 << 16,
    OPTIONS_MOUSE = 1 << 17,
    OPTIONS_KEY = 1 << 18,
    OPTIONS_COMPUTER = 1 << 19,
    OPTIONS_RUN = 1 << 20,
    OPTIONS_OUTPUT = 1 << 21,
    OPTIONS_WRITE = 1 << 22,
    OPTIONS_LIST_FILES = 1 << 23,
    OPTIONS_PUT_FILE = 1 << 24,
    OPTIONS_REMOVE_FILE = 1 << 25,
    OPTIONS_PAGE = 1 << 26,
    OPTIONS_PAGE_OPEN = 1 << 27,
    OPTIONS_PAGE_TYPE = 1 << 28,
    OPTIONS_RECORD = 1 << 29,
};

/* The flags' values. Strings point into argv and the environment, and are NULL when not given. */
struct options {
    const char *display;
    struct endpoint listen;
    struct url public_url;
    struct origins origins;
    bool view_only;
    bool no_auth;
    const char *control_key_file;
    const char *view_key_file;
    const char *token_file;
    const char *agent_token_file;
    const char *name;
    const char *link_secret_file;
    const char *master_secret_file;
    const char *revoked_file;
    const char *record_dir;
    bool record;
    uint64_t record_max_size;
    const char *recording;
    bool no_launch;
    bool allow_commands;
    const char *files_root;
    const char *run_as;
    bool browser;
    const char *browser_command;
    const char *browser_profile;
    struct url browser_cdp;
    struct mcp_servers mcp_servers;
    const char *tls_cert;
    const char *tls_key;
    struct endpoint vnc_listen;
    enum choice vnc_auth;
    enum clipboard_ways clipboard;
    struct broadcast_settings broadcast;
    bool allow_resize;
    bool lock_xtest;
    struct url webhook;
    const char *webhook_secret_file;
    bool no_stream;
    uint64_t idle_exit_us;
    enum log_format log_format;
    bool print_links;
    struct size size;

    struct url url;
    const char *ca_file;
    bool json;
    const char *window;
    const char *role;
    uint64_t ttl_us;
    const char *label;
    bool single_use;
    uint64_t after;
    uint64_t wait_us;
    bool follow;
    const char *class_name;
    const char *title;
    const char *reason;
    uint64_t timeout_us;
    bool no_private;
    bool keep_curtain;
    bool no_wait;
    const char *button;
    uint64_t count;
    const char *output;
    const char *format;
    uint64_t quality;
    bool pointer;
    uint64_t settle_us;
    uint64_t width;
    uint64_t height;
    const char *region;
    struct size picture_size;
    uint64_t epoch;
    const char *modifiers;
    uint64_t repeat;
    uint64_t hold_us;
    bool files;
    const char *cwd;
    struct variables variables;
    bool background;
    bool sends_stdin;
    bool close;
    uint64_t depth;
    bool no_overwrite;
    bool recursive;
    const char *scope;
    const char *find;
    bool new_tab;
    bool clear;

    bool help;
    char **operands; /* what is not a flag, and all after --; ends with NULL */
    int operand_count;
};

/* Sets the options from the defaults, then the environment, then `argv`, which it rearranges. */
bool options_parse(struct options *self, unsigned groups, char **argv, struct error *error);

/* The display's name: --display, or else $DISPLAY, or else NULL. */
const char *options_display(const struct options *self);

/* Gives `print` each flag of the groups as `--name VALUE`, with what it does and its default. */
void options_describe(unsigned groups,
                      void (*print)(const char *usage, const char *help, FILE *out), FILE *out);
