#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Makes a path's missing folders. A failure shows, and is explained, when the file is made. */
static void make_folders_above(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
}

static void sync_folder(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return;
    fsync(fd);
    close(fd);
}

bool file_replace(const char *path, const char *text, struct error *error)
{
    char draft[PATH_MAX];
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    make_folders_above(draft);
    int fd = mkostemp(draft, O_CLOEXEC);
    bool is_replaced =
        fd >= 0 && dprintf(fd, "%s\n", text) > 0 && fsync(fd) == 0 && rename(draft, path) == 0;
    if (!is_replaced)
        error_set(error, "cannot write %.200s: %s", path, strerror(errno));
    if (fd < 0)
        return false;
    close(fd);
    if (is_replaced)
        sync_folder(dirname(draft));
    else
        unlink(draft);
    return is_replaced;
}

bool file_write_private(const char *path, const void *bytes, size_t count, struct error *error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    bool written = fd >= 0 && write(fd, bytes, count) == (ssize_t)count;
    if (!written)
        error_set(error, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    return written;
}

int file_lock_folder_of(const char *path)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    make_folders_above(folder);
    int lock = open(dirname(folder), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    return lock;
}

void file_unlock(int lock)
{
    if (lock < 0)
        return;
    flock(lock, LOCK_UN); /* a child that is being started may still have a copy */
    close(lock);
}
