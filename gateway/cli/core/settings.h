/* cli/core/settings.h: from flags, and the files that they name, to the gateway's settings. */
#pragma once

#include "app/service.h"
#include "cli/core/command.h"

struct settings {
    struct service_settings service; /* but for its display. It points into the rest */
    char keys[2][SECRET_MAX_LENGTH + 1];
    char token[SECRET_MAX_LENGTH + 1];

    char agent_token[SECRET_MAX_LENGTH + 1]; /* "" for none */
    char link_secret[SECRET_MAX_LENGTH + 1];
    char revoked_path[PATH_MAX];
    char webhook_secret[SECRET_MAX_LENGTH + 1];
    const char *secrets[7]; /* all of those, for children not to inherit */
    struct account user;
};

/* Checks the flags and reads the files. `self` then points into itself, and so must not move. */
enum exit_status settings_read(struct settings *self, const struct options *options,
                               struct error *error);
