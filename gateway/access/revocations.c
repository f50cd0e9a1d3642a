#include "access/revocations.h"

#include <errno.h>

#include <jansson.h>
#include <string.h>

#include "access/signed_key.h"
#include "util/file.h"
#include "util/log.h"

#define KEY_PREFIX "key=" /* no jti has an equals sign */

enum {
    VERSION = 1,
    PRUNE_FROM = 1024, /* entries. Fewer stay, in case a key was signed for some later day */
};

static bool is_fixed_key(const char *id)
{
    return strncmp(id, KEY_PREFIX, strlen(KEY_PREFIX)) == 0;
}

/* The entries of the file; or NULL, with errno set unless it was the content that was wrong. */
static json_t *read_entries(const char *path, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        error_set(error, "cannot read %.200s: %s", path, strerror(errno));
        return NULL;
    }
    char mark[3] = "";
    if (fread(mark, sizeof mark, 1, file) != 1 || memcmp(mark, "\xef\xbb\xbf", sizeof mark) != 0)
        rewind(file);
    json_t *content = json_loadf(file, 0, NULL);
    fclose(file);

    json_int_t version = json_integer_value(json_object_get(content, "version"));
    json_t *revoked = json_object_get(content, "revoked");
    revoked = version == VERSION && json_is_object(revoked) ? json_incref(revoked) : NULL;
    json_decref(content);
    if (version > VERSION)
        error_set(error, "%.200s has version %lld, and so is from a newer Porthole", path, version);
    else if (!revoked)
        error_set(
            error,
            "%.200s is not a list of revoked links; mend it, or remove it to let them in again",
            path);
    errno = 0;
    return revoked;
}

/* Gateways that have no name share a file, so the fixed keys that others have put there are kept.
 */
static bool save(const char *path, json_t *revoked, struct error *error)
{
    int lock = file_lock_folder_of(path);
    struct error ignored;
    json_t *on_disk = read_entries(path, &ignored);
    const char *id;
    json_t *revoked_s;
    json_object_foreach (on_disk, id, revoked_s)
        if (is_fixed_key(id))
            json_object_set(revoked, id, revoked_s);
    json_decref(on_disk);

    json_t *content = json_pack("{si sO}", "version", VERSION, "revoked", revoked);
    char *text = must_have(json_dumps(content, JSON_INDENT(1)));
    bool is_saved = file_replace(path, text, error);
    free(text);
    json_decref(content);
    file_unlock(lock);
    return is_saved;
}

static void write_file(struct job *job, int worker)
{
    (void)worker;
    struct revocations *self = CONTAINER_OF(job, struct revocations, job);
    self->job_failure.text[0] = '\0';
    save(self->path, self->job_revoked, &self->job_failure);
}

static void start_saving(struct revocations *self)
{
    if (self->job_revoked || self->tried == self->edition)
        return;
    self->job_revoked = must_have(json_deep_copy(self->revoked));
    self->job_edition = self->edition;
    workers_submit(&self->worker, &self->job);
}

static void on_written(struct job *job)
{
    struct revocations *self = CONTAINER_OF(job, struct revocations, job);
    json_decref(self->job_revoked);
    self->job_revoked = NULL;
    self->tried = self->job_edition;
    self->failure = self->job_failure;
    if (self->failure.text[0])
        log_error("%s", self->failure.text);
    if (!self->on_saved)
        return;
    start_saving(self);
    self->on_saved(self->context);
}

static uint64_t stamp_us(const json_t *revoked_s)
{
    return (uint64_t)CLAMP(json_number_value(revoked_s), 0, UINT32_MAX) * SECOND_US;
}

static bool load(struct revocations *self, bool must_be_writable, struct error *error)
{
    self->revoked = read_entries(self->path, error);
    if (!self->revoked && (errno == ENOENT || (errno && !must_be_writable))) {
        error->text[0] = '\0';
        self->revoked = json_object();
        if (must_be_writable && !save(self->path, self->revoked, error))
            return false;
    }
    const char *id;
    json_t *revoked_s;
    json_object_foreach (self->revoked, id, revoked_s)
        self->newest_wall_us = MAX(self->newest_wall_us, stamp_us(revoked_s));
    if (!self->newest_wall_us || self->newest_wall_us > self->opened_wall_us)
        self->newest_wall_us = self->opened_wall_us;
    return self->revoked != NULL;
}

bool revocations_init(struct revocations *self, const char *path, bool must_be_writable,
                      struct loop *loop, loop_callback *on_saved, void *context,
                      struct error *error)
{
    *self = (struct revocations){.path = path,
                                 .on_saved = on_saved,
                                 .context = context,
                                 .opened_wall_us = clock_wall_us(),
                                 .opened_uptime_us = clock_uptime_us(),
                                 .job = {.run = write_file, .done = on_written}};
    if (load(self, must_be_writable, error) && workers_init(&self->worker, loop, 1, error))
        return true;
    json_decref(self->revoked);
    *self = (struct revocations){0};
    return false;
}

void revocations_destroy(struct revocations *self)
{
    if (!self->path)
        return;
    self->on_saved = NULL;
    workers_destroy(&self->worker);
    if (self->tried != self->edition && !save(self->path, self->revoked, &self->failure))
        log_error("%s", self->failure.text);
    json_decref(self->revoked);
}

bool revocations_have(const struct revocations *self, const char *id)
{
    return json_object_get(self->revoked, id) != NULL;
}

/* Forgets the ids that were revoked over a day ago: no key that was valid then still is. */
static void prune(struct revocations *self, uint64_t wall_us)
{
    const char *id;
    json_t *revoked_s;
    void *next;
    json_object_foreach_safe (self->revoked, next, id, revoked_s)
        if (!is_fixed_key(id) &&
            stamp_us(revoked_s) + SIGNED_KEY_MAX_LIFE_US + 2 * SIGNED_KEY_LEEWAY_US < wall_us)
            json_object_del(self->revoked, id);
}

/* What the wall clock would show by now, if it had shown `then_us` at the opening and never
 * stepped. */
static uint64_t wall_since(const struct revocations *self, uint64_t then_us)
{
    return then_us + clock_uptime_us() - self->opened_uptime_us;
}

static uint64_t add(struct revocations *self, const char *id)
{
    uint64_t latest_us = MAX(clock_wall_us(), wall_since(self, self->opened_wall_us));
    json_object_set_new(self->revoked, id, json_integer((json_int_t)(latest_us / SECOND_US)));
    self->edition++;
    start_saving(self);
    return self->edition;
}

/*
 * A wall clock that is ahead may be set back, and then a pruned key would be valid again. So
 * entries get the latest time that it can be, and are judged by the earliest. Only a full list
 * trusts that the clock was right at the opening.
 */
uint64_t revocations_add(struct revocations *self, const char *id)
{
    if (json_object_size(self->revoked) >= PRUNE_FROM)
        prune(self, MIN(clock_wall_us(), wall_since(self, self->newest_wall_us)));
    if (json_object_size(self->revoked) >= REVOCATIONS_MAX)
        prune(self, MIN(clock_wall_us(), wall_since(self, self->opened_wall_us)));
    bool has_room = json_object_size(self->revoked) < REVOCATIONS_MAX || revocations_have(self, id);
    return has_room ? add(self, id) : 0;
}

static struct buffer id_of_key(const char *key)
{
    struct buffer id = {0};
    struct digest digest = digest_of(key);
    buffer_printf(&id, KEY_PREFIX);
    digest_put_hex(&id, &digest);
    return id;
}

bool revocations_have_key(const struct revocations *self, const char *key)
{
    struct buffer id = id_of_key(key);
    bool is_revoked = revocations_have(self, buffer_text(&id));
    buffer_destroy(&id);
    return is_revoked;
}

uint64_t revocations_add_key(struct revocations *self, const char *key)
{
    struct buffer id = id_of_key(key);
    uint64_t edition = add(self, buffer_text(&id));
    buffer_destroy(&id);
    return edition;
}
