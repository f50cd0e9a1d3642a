/*
 * access/revocations.h: the signed keys that have been taken back, in a file that outlives us:
 *
 *   {"version": 1, "revoked": {"JTI": SECONDS_WHEN_REVOKED, ...}}
 */
#pragma once

#include "util/workers.h"

enum {
    REVOCATIONS_MAX = 16384
};

/* The list of revoked ids, and the job that saves it. All zero is a list that is off. */
struct revocations {
    const char *path;
    struct json_t *revoked;
    loop_callback *on_saved;
    void *context;

    uint64_t edition;     /* counts changes */
    uint64_t tried;       /* the last edition that has been written, or has failed to be */
    struct error failure; /* of that; empty if it is on the disk */

    struct workers worker;
    struct job job;
    char *job_text; /* NULL unless the job is under way */
    uint64_t job_edition;
    struct error job_failure;
};

/*
 * Reads the list from its file, or makes the file, and blocks for that. A file that cannot be
 * understood is an error, and is left as it is.
 */
bool revocations_init(struct revocations *self, const char *path, struct loop *loop,
                      loop_callback *on_saved, void *context, struct error *error);

/* Frees the list, after writing any change that is not on the disk yet. */
void revocations_destroy(struct revocations *self);

bool revocations_have(const struct revocations *self, const char *id);

/* Revokes an id at once. Returns the edition to await in `tried`, or 0 if the list is full. */
uint64_t revocations_add(struct revocations *self, const char *id);
