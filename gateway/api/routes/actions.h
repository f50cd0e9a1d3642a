/* api/routes/actions.h: the actions of POST /input, checked whole and turned into a script. */
#pragma once

#include <jansson.h>

#include "agent/script.h"
#include "screen/region.h"
#include "util/error.h"

enum {
    ACTION_MAX_REPEAT = 1000
};

/* What the actions' points are in. */
struct action_space {
    box_t bounds;     /* of the screen or of a window */
    const char *name; /* of that, for errors */
    box_t picture;    /* of that, by which the points are given. It may have another size */
};

/* Checks the actions and adds them to the script. Stops early once that is too long for a batch.
An action on an element gets only what it does once the pointer is there. */
bool actions_read(const json_t *actions, struct action_space space, struct script *script,
                  struct error *error);
