/*
 * record/catalog.h: what --record-dir holds, read on a thread each time that someone asks.
 *
 * The files are the only record, so a recording may be removed or copied in by hand.
 */
#pragma once

#include <jansson.h>

#include "files/files.h"

struct catalog {
    struct file_task task; /* its path is a recording's id, or "." */
    json_t *found;         /* once it is done: the recordings as the API describes them */
};

/* Whether the text could be a recording's id, and so a folder's name. */
bool catalog_is_id(const char *text);

/* Each begins a task, which is freed as a task. The list has the newest first. */
struct catalog *catalog_list(struct files *files);

/* These two fail with ENOENT if there is no such recording; removing one that grows, with EBUSY. */
struct catalog *catalog_find(struct files *files, const char *id);
struct catalog *catalog_remove(struct files *files, const char *id);
