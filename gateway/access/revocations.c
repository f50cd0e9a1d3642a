#include "access/revocations.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>

#include "access/signed_key.h"
#include "util/file.h"
#include "util/log.h"

enum {
    VERSION = 1,
    PRUNE_FROM = 1024, /* entries. Fewer stay, in case a key was signed for some later day */
};

static char *format(const struct revocations *self)
{
    json_t *content = json_pack("{si sO}", "version", VERSION, "revoked", self->revoked);
    char *text = must_have(json_dumps(content, JSON_INDENT(1)));
    json_decref(content);
    return text;
}

static void write_file(struct job *job, int worker)
{
    (void)worker;
    struct revocations *self = CONTAINER_OF(job, struct revocations, job);
    self->job_failure.text[0] = '\0';
    file_replace(self->path, self->job_text, &self->job_failure);
}

static void start_saving(struct revocations *self)
{
    if (self->job_text || self->tried == self->edition)
        return;
    self->job_text = format(self);
    self->job_edition = self->edition;
    workers_submit(&self->worker, &self->job);
}

static void on_written(struct job *job)
{
    struct revocations *self = CONTAINER_OF(job, struct revocations, job);
    free(self->job_text);
    self->job_text = NULL;
    self->tried = self->job_edition;
    self->failure = self->job_failure;
    if (self->failure.text[0])
        log_error("%s", self->failure.text);
    if (!self->on_saved)
        return;
    start_saving(self);
    self->on_saved(self->context);
}

static bool save_now(struct revocations *self, struct error *error)
{
    char *text = format(self);
    bool is_saved = file_replace(self->path, text, error);
    free(text);
    return is_saved;
}

static bool load(struct revocations *self, struct error *error)
{
    FILE *file = fopen(self->path, "re");
    if (!file && errno == ENOENT) { /* written now, so that a folder that is not ours shows now */
        self->revoked = json_object();
        return save_now(self, error);
    }
    if (!file)
        return error_set(error, "cannot read %.200s: %s", self->path, strerror(errno));
    json_t *content = json_loadf(file, 0, NULL);
    fclose(file);
    json_int_t version = json_integer_value(json_object_get(content, "version"));
    self->revoked = json_incref(json_object_get(content, "revoked"));
    json_decref(content);
    if (version > VERSION)
        return error_set(error, "%.200s has version %lld, and so is from a newer Porthole",
                         self->path, version);
    return (version == VERSION && json_is_object(self->revoked)) ||
           error_set(
               error,
               "%.200s is not a list of revoked links; mend it, or remove it to let them in again",
               self->path);
}

bool revocations_init(struct revocations *self, const char *path, struct loop *loop,
                      loop_callback *on_saved, void *context, struct error *error)
{
    *self = (struct revocations){.path = path,
                                 .on_saved = on_saved,
                                 .context = context,
                                 .job = {.run = write_file, .done = on_written}};
    if (load(self, error) && workers_init(&self->worker, loop, 1, error))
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
    if (self->tried != self->edition && !save_now(self, &self->failure))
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
        if (json_number_value(revoked_s) * SECOND_US <
            (double)(wall_us - SIGNED_KEY_MAX_LIFE_US - 2 * SIGNED_KEY_LEEWAY_US))
            json_object_del(self->revoked, id);
}

uint64_t revocations_add(struct revocations *self, const char *id)
{
    uint64_t wall_us = clock_wall_us();
    if (json_object_size(self->revoked) >= PRUNE_FROM)
        prune(self, wall_us);
    if (json_object_size(self->revoked) >= REVOCATIONS_MAX && !revocations_have(self, id))
        return 0;
    json_object_set_new(self->revoked, id, json_integer((json_int_t)(wall_us / SECOND_US)));
    self->edition++;
    start_saving(self);
    return self->edition;
}
