#include "app/tls_reload.h"

#include <fcntl.h>

#include "util/log.h"
#include "util/workers.h"

struct tls_reload {
    struct tls *served;
    struct workers worker;
    bool is_under_way;
    bool is_wanted_again; /* the files may have changed after the job read them */

    struct job job; /* what follows is its own while it is under way */
    const char *certificate_path;
    const char *key_path;
    struct registry registry;
    struct registry_record record;
    struct tls loaded;
};

static void load(struct job *job, int worker)
{
    (void)worker;
    struct tls_reload *self = CONTAINER_OF(job, struct tls_reload, job);
    struct error error;
    if (!tls_load(&self->loaded, self->certificate_path, self->key_path, &error)) {
        log_error("%s; the old certificate is still being served", error.text);
        return;
    }
    tls_fingerprint(self->loaded.certificate, self->record.fingerprint);
    if (self->registry.path[0] && !registry_write(&self->registry, &self->record, &error))
        log_error("%s", error.text);
}

static void on_loaded(struct job *job)
{
    struct tls_reload *self = CONTAINER_OF(job, struct tls_reload, job);
    if (self->loaded.certificate) {
        tls_destroy(self->served);
        *self->served = self->loaded;
        self->loaded = (struct tls){0};
        log_info("the TLS certificate is reloaded");
    }
    self->is_under_way = false;
    if (self->is_wanted_again)
        tls_reload_start(self);
}

struct tls_reload *tls_reload_new(struct server *server, const struct registry *registry,
                                  const struct registry_record *record, struct error *error)
{
    struct tls_reload *self = must_calloc(1, sizeof *self);
    *self = (struct tls_reload){.served = &server->tls,
                                .job = {.run = load, .done = on_loaded},
                                .certificate_path = server->settings.certificate_path,
                                .key_path = server->settings.key_path,
                                .registry = *registry,
                                .record = *record};
    if (!workers_init(&self->worker, server->loop, 1, error)) {
        free(self);
        return NULL;
    }
    /* The job may outlast the owner's descriptor. */
    self->registry.fd = registry->path[0] ? fcntl(registry->fd, F_DUPFD_CLOEXEC, 0) : -1;
    return self;
}

void tls_reload_free(struct tls_reload *self)
{
    if (!self)
        return;
    if (self->is_under_way) {
        workers_abandon(&self->worker);
        return;
    }
    workers_destroy(&self->worker);
    if (self->registry.fd >= 0)
        close(self->registry.fd);
    free(self);
}

void tls_reload_start(struct tls_reload *self)
{
    self->is_wanted_again = self->is_under_way;
    if (self->is_under_way)
        return;
    self->is_under_way = true;
    workers_submit(&self->worker, &self->job);
}
