#include "app/registry.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"
#include "x11/core/connection.h"

enum {
    FOLDER_SIZE = PATH_MAX / 2
};

static bool find_folder(char folder[static FOLDER_SIZE], bool make, struct error *error)
{
    const char *runtime = getenv("XDG_RUNTIME_DIR");
    if (runtime && *runtime == '/' && access(runtime, W_OK) == 0)
        snprintf(folder, FOLDER_SIZE, "%s/porthole", runtime);
    else
        snprintf(folder, FOLDER_SIZE, "/tmp/porthole-%u", geteuid());
    if (make && mkdir(folder, 0700) < 0 && errno != EEXIST)
        return error_set(error, "cannot make %s: %s", folder, strerror(errno));

    struct stat state;
    return lstat(folder, &state) < 0 ||
           (S_ISDIR(state.st_mode) && state.st_uid == geteuid() && !(state.st_mode & 077)) ||
           error_set(
               error,
               "%s must be a folder that only we can enter; remove it, or set XDG_RUNTIME_DIR",
               folder);
}

static bool find_record(char path[static PATH_MAX], const char *display, bool make,
                        struct error *error)
{
    char folder[FOLDER_SIZE];
    char id[256];
    if (!x11_display_id(display, id, sizeof id))
        return error_set(error, "'%.100s' is not a display's name, which looks like :0", display);
    if (!find_folder(folder, make, error))
        return false;
    snprintf(path, PATH_MAX, "%s/display%s.json", folder, id);
    return true;
}

bool registry_open(struct registry *self, const char *display, struct error *error)
{
    char path[PATH_MAX];
    *self = (struct registry){0};
    if (!find_record(path, display, true, error))
        return false;
    /* A new file, since a gateway that lost this display may still hold the old one. */
    unlink(path);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_set(error, "cannot write %s: %s", path, strerror(errno));
    flock(fd, LOCK_EX);
    self->fd = fd;
    snprintf(self->path, sizeof self->path, "%s", path);
    return true;
}

bool registry_keep_token(struct registry *self, const char *token, struct error *error)
{
    snprintf(self->own_token_path, sizeof self->own_token_path, "%.*s.token",
             (int)(strlen(self->path) - strlen(".json")), self->path);
    return file_write_private(self->own_token_path, token, strlen(token), error);
}

bool registry_write(struct registry *self, const struct registry_record *record,
                    struct error *error)
{
    json_t *content =
        json_pack("{si ss ss so}", "pid", getpid(), "url", record->url, "fingerprint",
                  record->fingerprint, "token_file", json_string_nocheck(record->token_path));
    /* Over the old content, which was as long, so that no reader meets an empty file. */
    char *text = json_dumps(content, 0);
    bool written = text && pwrite(self->fd, text, strlen(text), 0) == (ssize_t)strlen(text);
    free(text);
    json_decref(content);
    return written || error_set(error, "cannot write %s", self->path);
}

void registry_close(struct registry *self)
{
    if (!self->path[0])
        return;
    struct stat state;
    if (fstat(self->fd, &state) == 0 && state.st_nlink > 0) { /* no other gateway has replaced it */
        unlink(self->path);
        unlink(self->own_token_path);
    }
    close(self->fd);
}

bool registry_find(const char *display, struct registry_record *record, struct error *error)
{
    char path[PATH_MAX];
    if (!find_record(path, display, false, error))
        return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_live = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    json_t *content = is_live ? json_loadfd(fd, 0, NULL) : NULL;
    if (fd >= 0)
        close(fd);

    const char *url;
    const char *fingerprint;
    const char *token_path;
    bool found = json_unpack(content, "{ss ss ss}", "url", &url, "fingerprint", &fingerprint,
                             "token_file", &token_path) == 0;
    if (found) {
        snprintf(record->url, sizeof record->url, "%s", url);
        snprintf(record->fingerprint, sizeof record->fingerprint, "%s", fingerprint);
        snprintf(record->token_path, sizeof record->token_path, "%s", token_path);
    }
    json_decref(content);
    return found || error_set(error,
                              "no gateway of this user is running on display %s; start one with "
                              "`porthole serve`, or name one with --url",
                              display);
}
