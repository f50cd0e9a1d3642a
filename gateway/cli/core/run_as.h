/* cli/core/run_as.h: the user of --run-as, and the checks that make that user a boundary. */
#pragma once

#include "cli/core/options.h"
#include "util/account.h"

/* Finds the user. Fails unless we can act as them, and they can get at none of our secrets' files.
 */
bool run_as_find_user(struct account *user, const struct options *options, const char *revoked_path,
                      struct error *error);
