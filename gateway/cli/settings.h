/* cli/settings.h: from flags, and the files that they name, to the settings of the gateway's parts.
 */
#pragma once

#include "cli/command.h"
#include "net/server.h"

struct settings {
    struct stream_settings stream; /* but for its display */
    struct server_settings server;
    char keys[2][SECRET_MAX_LENGTH + 1];
    char token[SECRET_MAX_LENGTH + 1];
    bool token_is_generated;
    char agent_token[SECRET_MAX_LENGTH + 1]; /* "" for none */
    char link_secret[SECRET_MAX_LENGTH + 1];
    char revoked_path[PATH_MAX];
    char webhook_secret[SECRET_MAX_LENGTH + 1];
};

/* It points into itself afterwards, and so must stay where it is. */
enum exit_status settings_read(struct settings *self, const struct options *options,
                               struct error *error);

/* Says what a stranger on the network could do with these settings. */
void settings_warn(const struct settings *self);
