/*
 * files/draft.h: a file that is being written, and gets its name only once it is whole.
 *
 * Until then it has no name at all, so even a crash leaves nothing behind. On a file system without
 * O_TMPFILE it has a hidden one. Everything here blocks, and sets errno on failure.
 */
#pragma once

#include "files/beneath.h"

/* All zero is not open. */
struct draft {
    char *path; /* that it will have, once links are followed */
    bool may_replace;
    int folder; /* that holds it meanwhile */
    int fd;
    char hidden_name[40]; /* "" while it has none */
};

/* Begins a file for which the disk must have `size` bytes. Discard the draft even if this fails. */
bool draft_open(struct draft *self, const struct root *root, const char *path, uint64_t size,
                bool may_replace);
bool draft_write(struct draft *self, const uint8_t *bytes, size_t count);

/* Gives the file its name, and makes missing folders. One that it replaces passes on its mode. */
bool draft_publish(struct draft *self, const struct root *root, bool *has_replaced);

/* Closes the draft, and removes it unless it is published. Leaves errno as it was. */
void draft_discard(struct draft *self);
