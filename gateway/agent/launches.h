/* agent/launches.h: the agent's programs, followed until it has been told how their start went. */
#pragma once

#include "display/window_tree.h"
#include "util/buffer.h"
#include "util/children.h"

struct launch {
    struct child *child;
    struct buffer old_windows;
};

/* Begins to start a program, and takes `arguments`. `tree` has the windows that cannot be its own.
 */
struct launch *launch_start(struct children *children, struct string_list arguments,
                            const struct window_tree *tree);

/* Stops following the program, which goes on if it has been forked. */
void launch_free(struct launch *self);

/* The window that the program opened, or had a running program open or use; or NULL so far. */
const struct window *launch_find_window(const struct launch *self, const struct window_tree *tree);
