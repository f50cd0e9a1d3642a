/* api/routes/actions.h: the actions of POST /input, checked whole and turned into a script. */
#pragma once

#include <jansson.h>

#include "agent/script.h"
#include "screen/region.h"
#include "util/error.h"

/*
 * Checks the actions and adds them to the script. Every point must be within `bounds`, which the
 * error calls `bounds_name`. Stops early once the script is too long for a batch.
 */
bool actions_read(const json_t *actions, box_t bounds, const char *bounds_name,
                  struct script *script, struct error *error);
