/* x11/window/tree_scan.h: reads the tree of windows, in a few round trips. It blocks. */
#pragma once

#include "display/window_tree.h"
#include "x11/core/atoms.h"

/* Reads the whole tree, which the caller frees. Windows that vanish meanwhile are not viewable. */
struct window_tree *x11_scan_tree(struct x11_connection *connection, const xcb_atom_t *atoms);
