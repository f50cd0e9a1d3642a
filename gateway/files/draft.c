#include "files/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "access/secret.h"

enum {
    RANDOM_LENGTH = 16
};

static bool fail(int failure)
{
    errno = failure;
    return false;
}

static void choose_hidden_name(struct draft *self)
{
    secret_generate(stpcpy(self->hidden_name, ".porthole-upload-"), RANDOM_LENGTH);
}

/* Checks what has the draft's path now. `old->st_mode` is 0 if nothing has. */
static bool check_old(const struct draft *self, const struct root *root, struct stat *old)
{
    *old = (struct stat){0};
    if (!beneath_stat(root, self->path, old))
        return errno == ENOENT;
    if (!self->may_replace)
        return fail(EEXIST);
    return S_ISREG(old->st_mode) || fail(S_ISDIR(old->st_mode) ? EISDIR : BENEATH_NOT_REGULAR);
}

static bool has_room(int folder, uint64_t size)
{
    struct statvfs disk;
    return fstatvfs(folder, &disk) < 0 || disk.f_blocks == 0 ||
           size <= (uint64_t)disk.f_bavail * disk.f_frsize || fail(ENOSPC);
}

bool draft_open(struct draft *self, const struct root *root, const char *path, uint64_t size,
                bool may_replace)
{
    *self = (struct draft){
        .path = beneath_follow(root, path), .may_replace = may_replace, .folder = -1, .fd = -1};
    struct stat old;
    if (!self->path || !check_old(self, root, &old))
        return false;
    if (strlen(basename(self->path)) > NAME_MAX)
        return fail(ENAMETOOLONG);
    self->folder = beneath_open_parent(root, self->path, MISSING_SKIP);
    if (self->folder < 0 || !has_room(self->folder, size))
        return false;

    mode_t mode = old.st_mode ? old.st_mode & ACCESSPERMS : DEFFILEMODE;
    self->fd =
        openat(self->folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode | S_IRUSR | S_IWUSR);
    if (self->fd < 0 && errno == EOPNOTSUPP) {
        choose_hidden_name(self);
        self->fd =
            openat(self->folder, self->hidden_name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    }
    return self->fd >= 0;
}

bool draft_write(struct draft *self, const uint8_t *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        ssize_t written = write(self->fd, bytes + done, count - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

/* Gives the draft one more name, unless something has that already. */
static bool link_as(const struct draft *self, int folder, const char *name)
{
    return linkat(AT_FDCWD, path_of_descriptor(self->fd).text, folder, name, AT_SYMLINK_FOLLOW) ==
           0;
}

static bool take_name(struct draft *self, int folder, const char *name)
{
    if (!self->hidden_name[0]) {
        if (link_as(self, folder, name))
            return true;
        if (errno != EEXIST || !self->may_replace)
            return false;
        choose_hidden_name(self); /* only a rename can replace a file */
        if (!link_as(self, self->folder, self->hidden_name))
            return false;
    }
    if (renameat2(self->folder, self->hidden_name, folder, name,
                  self->may_replace ? 0 : RENAME_NOREPLACE) < 0)
        return errno == EINVAL && !self->may_replace && link_as(self, folder, name); /* NFS */
    self->hidden_name[0] = '\0';
    return true;
}

bool draft_publish(struct draft *self, const struct root *root, bool *has_replaced)
{
    struct stat old;
    /* A network disk may tell only at a close that it is full. */
    if (!check_old(self, root, &old) || close(fcntl(self->fd, F_DUPFD_CLOEXEC, 0)) < 0)
        return false;
    *has_replaced = old.st_mode != 0;
    if (*has_replaced) {
        /* Only root may give a file away; for others it becomes their own, as with mv. */
        bool is_same_owner = fchown(self->fd, old.st_uid, old.st_gid) == 0;
        (void)is_same_owner;
        fchmod(self->fd, old.st_mode & ACCESSPERMS);
    }
    int folder = beneath_open_parent(root, self->path, MISSING_MAKE);
    if (folder < 0)
        return false;
    bool is_named = take_name(self, folder, basename(self->path));
    close(folder);
    return is_named;
}

void draft_discard(struct draft *self)
{
    if (!self->path)
        return;
    int failure = errno;
    if (self->fd >= 0)
        close(self->fd);
    if (self->hidden_name[0])
        unlinkat(self->folder, self->hidden_name, 0);
    if (self->folder >= 0)
        close(self->folder);
    free(self->path);
    *self = (struct draft){0};
    errno = failure;
}
