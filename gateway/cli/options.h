/* cli/options.h: every flag, in one table that also yields --help and the environment's names. */
#pragma once

#include <stdio.h>

#include "net/origins.h"

/* A command takes the flags of one or more groups. */
enum option_group {
    OPTIONS_GATEWAY = 1 << 0,
    OPTIONS_DESKTOP = 1 << 1,
};

struct size {
    int width;
    int height;
};

/* Strings point into argv and the environment, and are NULL when not given. */
struct options {
    const char *display;
    struct endpoint listen;
    struct url public_url;
    struct origins origins;
    bool view_only;
    bool no_auth;
    const char *control_key_file;
    const char *view_key_file;
    bool print_links;
    struct size size;

    bool help;
    char **operands; /* what is not a flag, and all after --; ends with NULL */
    int operand_count;
};

/* From the defaults, then the environment, then `argv`, which it rearranges. */
bool options_parse(struct options *self, unsigned groups, char **argv, struct error *error);

void options_print_help(unsigned groups, FILE *out);
