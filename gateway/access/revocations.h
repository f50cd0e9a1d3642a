/*
 * access/revocations.h: the keys that have been taken back, in a file that outlives us:
 *
 *   {"version": 1, "revoked": {"JTI": SECONDS_WHEN_REVOKED, "key=SHA256": SECONDS, ...}}
 *
 * The first kind of entry is a signed key, which lives for a day at most. The second is a fixed
 * key, by its digest in hexadecimal, and stays for good.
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

    uint64_t opened_wall_us;
    uint64_t opened_uptime_us;
    uint64_t newest_wall_us; /* of the entries that the file had then; or the time of opening */

    uint64_t edition;     /* counts changes */
    uint64_t tried;       /* the last edition that has been written, or has failed to be */
    struct error failure; /* of that; empty if it is on the disk */

    struct workers worker;
    struct job job;
    struct json_t *job_revoked; /* NULL unless the job is under way */
    uint64_t job_edition;
    struct error job_failure;
};

/*
 * Reads the list from its file, and blocks for that. A file that cannot be understood is an error,
 * and is left as it is. If `must_be_writable`, a missing file is made now; if not, one that we have
 * no permission to read counts as missing.
 */
bool revocations_init(struct revocations *self, const char *path, bool must_be_writable,
                      struct loop *loop, loop_callback *on_saved, void *context,
                      struct error *error);

/* Frees the list, after writing any change that is not on the disk yet. */
void revocations_destroy(struct revocations *self);

bool revocations_have(const struct revocations *self, const char *id);

/* Revokes an id at once. Returns the edition to await in `tried`, or 0 if the list is full. */
uint64_t revocations_add(struct revocations *self, const char *id);

/* These two do the same for a fixed key, for which there is always room. */
bool revocations_have_key(const struct revocations *self, const char *key);
uint64_t revocations_add_key(struct revocations *self, const char *key);
