/* x11/window/survey.h: reads the tree of windows, in a few round trips. It blocks. */
#pragma once

#include "display/tree.h"
#include "x11/core/atoms.h"

/* Windows may vanish meanwhile; they come out as not viewable. */
struct x11_tree *x11_survey(struct x11_connection *connection, const xcb_atom_t *atoms);
