#include "files/beneath.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "util/buffer.h"

enum {
    MAX_TRIES = 16, /* the kernel gives up on a ".." whenever anything is renamed meanwhile */
    MAX_LINKS = 16,
    MAX_REMOVED_DEPTH = 128, /* each level holds a descriptor */
};

static int fail(int failure)
{
    errno = failure;
    return -1;
}

/* Closes a descriptor, if it is one, and leaves errno as it was. */
static void release(int fd)
{
    int failure = errno;
    if (fd >= 0)
        close(fd);
    errno = failure;
}

static int resolve(int folder, const char *path, int flags, uint64_t rules)
{
    struct open_how how = {.flags = (unsigned)flags | O_CLOEXEC, .resolve = rules};
    long fd = fail(EAGAIN);
    for (int i = 0; i < MAX_TRIES && fd < 0 && errno == EAGAIN; i++)
        fd = syscall(__NR_openat2, folder, path, &how, sizeof how);
    return (int)fd;
}

static int open_root(const struct root *root)
{
    return resolve(AT_FDCWD, root->path, O_PATH | O_DIRECTORY, RESOLVE_NO_SYMLINKS);
}

static bool is_whole_disk(const struct root *root)
{
    return strcmp(root->path, "/") == 0;
}

static int open_beneath(const struct root *root, const char *path, int flags)
{
    int top = open_root(root);
    if (top < 0)
        return fail(errno == ENOENT || errno == ELOOP || errno == ENOTDIR ? BENEATH_NO_ROOT
                                                                          : errno);
    int fd = resolve(top, path, flags,
                     RESOLVE_NO_MAGICLINKS | (is_whole_disk(root) ? 0 : RESOLVE_BENEATH));
    release(top);
    return fd < 0 && errno == EXDEV ? fail(BENEATH_OUTSIDE) : fd;
}

bool root_init(struct root *self, const char *path, struct error *error)
{
    self->alias = path;
    int fd = realpath(path, self->path) ? open_beneath(self, ".", O_PATH) : -1;
    if (fd < 0)
        return error_set(error, "cannot use %.200s for files: %s", path,
                         errno == ENOSYS || errno == EPERM
                             ? "that needs the system call openat2, from Linux 5.6"
                             : strerror(errno == BENEATH_NO_ROOT ? ENOTDIR : errno));
    bool has_proc = access(path_of_descriptor(fd).text, F_OK) == 0;
    close(fd);
    return has_proc || error_set(error, "moving files needs /proc to be mounted");
}

/* Writes each name of a path after a slash, and leaves out those that are empty or a dot. */
static void put_names(struct buffer *out, const char *path)
{
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length > 1 || (length == 1 && *path != '.'))
            buffer_printf(out, "/%.*s", (int)length, path);
    }
}

/* What follows an absolute folder in names that put_names wrote, or NULL if they are elsewhere. */
static const char *skip_folder(const char *names, const char *folder)
{
    struct buffer start = {0};
    put_names(&start, folder);
    size_t length = start.length;
    bool is_inside = *folder == '/' && strncmp(names, buffer_text(&start), length) == 0 &&
                     (names[length] == '/' || !names[length]);
    buffer_destroy(&start);
    return is_inside ? names + length : NULL;
}

char *root_relative(const struct root *self, const char *path)
{
    struct buffer names = {0};
    put_names(&names, path);
    const char *rest = buffer_text(&names);
    if (*path == '/' && !(rest = skip_folder(buffer_text(&names), self->path)))
        rest = skip_folder(buffer_text(&names), self->alias);
    char *relative = rest ? must_have(strdup(*rest ? rest + 1 : ".")) : NULL;
    buffer_destroy(&names);
    return relative;
}

char *root_absolute(const struct root *self, const char *path)
{
    struct buffer names = {0};
    put_names(&names, self->path);
    put_names(&names, path);
    if (names.length == 0)
        buffer_put_u8(&names, '/');
    return buffer_text(&names);
}

struct descriptor_path path_of_descriptor(int fd)
{
    struct descriptor_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

bool beneath_stat(const struct root *root, const char *path, struct stat *state)
{
    int fd = open_beneath(root, path, O_PATH);
    bool is_known = fd >= 0 && fstat(fd, state) == 0;
    release(fd);
    return is_known;
}

/* Opening a pipe or a device has effects, so the file is first found without being opened. */
int beneath_open_file(const struct root *root, const char *path, struct stat *state)
{
    int found = open_beneath(root, path, O_PATH);
    struct statfs system;
    int fd = -1;
    if (found >= 0 && fstat(found, state) == 0 && fstatfs(found, &system) == 0) {
        /* The files of /proc only look regular, and ours hold our secrets. */
        if (S_ISREG(state->st_mode) && system.f_type != PROC_SUPER_MAGIC)
            fd = open(path_of_descriptor(found).text, O_RDONLY | O_CLOEXEC);
        else
            errno = S_ISDIR(state->st_mode) ? EISDIR : BENEATH_NOT_REGULAR;
    }
    release(found);
    return fd;
}

int beneath_open_folder(const struct root *root, const char *path)
{
    return open_beneath(root, path, O_RDONLY | O_DIRECTORY);
}

/* Opens the folder that the first `length` bytes of a path name, which is the root for none. */
static int open_start(const struct root *root, const char *path, size_t length)
{
    char *start = must_have(strndup(path, length));
    int fd = open_beneath(root, length ? start : ".", O_PATH | O_DIRECTORY);
    free(start);
    return fd;
}

int beneath_open_parent(const struct root *root, const char *path, enum missing_folders missing)
{
    const char *name = basename(path);
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0) {
        int whole = open_beneath(root, path, O_PATH);
        release(whole);
        return whole < 0 ? -1 : fail(BENEATH_NO_NAME);
    }
    int folder = open_start(root, path, (size_t)(name - path));
    /* Behind a missing folder, nobody can tell beforehand where a ".." would lead. */
    if (folder >= 0 || errno != ENOENT || missing == MISSING_FAIL || strstr(path, "/../"))
        return folder;

    folder = open_start(root, path, 0);
    for (const char *next = path, *slash; folder >= 0 && (slash = strchr(next, '/'));
         next = slash + 1) {
        char *step = must_have(strndup(next, (size_t)(slash - next)));
        bool may_be_there =
            missing == MISSING_SKIP || mkdirat(folder, step, 0777) == 0 || errno == EEXIST;
        int deeper = may_be_there ? open_start(root, path, (size_t)(slash - path)) : -1;
        free(step);
        if (deeper < 0 && errno == ENOENT && missing == MISSING_SKIP)
            break;
        release(folder);
        folder = deeper;
    }
    return folder;
}

char *beneath_follow(const struct root *root, const char *path)
{
    char *current = must_have(strdup(path));
    for (int i = 0; i < MAX_LINKS; i++) {
        char target[PATH_MAX] = "";
        int folder = beneath_open_parent(root, current, MISSING_FAIL);
        bool is_link =
            folder >= 0 && readlinkat(folder, basename(current), target, PATH_MAX - 1) > 0;
        release(folder);
        if (!is_link)
            return current;
        if (*target == '/' && !is_whole_disk(root)) { /* as the kernel has it for reading */
            free(current);
            errno = BENEATH_OUTSIDE;
            return NULL;
        }
        struct buffer next = {0};
        buffer_put(&next, current, *target == '/' ? 0 : (size_t)(basename(current) - current));
        buffer_printf(&next, "%s", target);
        free(current);
        current = root_relative(root, buffer_text(&next));
        buffer_destroy(&next);
    }
    free(current);
    errno = ELOOP;
    return NULL;
}

bool beneath_make_folder(const struct root *root, const char *path, bool *was_there)
{
    struct stat state;
    *was_there = beneath_stat(root, path, &state) && S_ISDIR(state.st_mode);
    int folder = *was_there ? -1 : beneath_open_parent(root, path, MISSING_MAKE);
    bool is_made = folder >= 0 && mkdirat(folder, basename(path), 0777) == 0;
    if (folder >= 0 && !is_made && errno == EEXIST) { /* by someone else, just now */
        *was_there = beneath_stat(root, path, &state) && S_ISDIR(state.st_mode);
        errno = errno == BENEATH_OUTSIDE ? errno : EEXIST;
    }
    release(folder);
    return is_made || *was_there;
}

/* NOLINTNEXTLINE(misc-no-recursion): `levels` bounds it. */
static bool remove_name(int folder, const char *name, int levels)
{
    if (unlinkat(folder, name, 0) == 0)
        return true;
    if (errno != EISDIR)
        return false;
    int fd = levels ? openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC) : -1;
    bool is_emptied = true;
    if (fd >= 0) {
        DIR *contents = must_have(fdopendir(fd));
        for (const struct dirent *entry; is_emptied && (entry = readdir(contents));)
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                is_emptied = remove_name(fd, entry->d_name, levels - 1) || errno == ENOENT;
        closedir(contents);
    }
    return is_emptied && unlinkat(folder, name, AT_REMOVEDIR) == 0;
}

bool beneath_remove(const struct root *root, const char *path, bool with_contents)
{
    int folder = beneath_open_parent(root, path, MISSING_FAIL);
    bool is_removed =
        folder >= 0 && remove_name(folder, basename(path), with_contents ? MAX_REMOVED_DEPTH : 0);
    release(folder);
    return is_removed;
}

bool beneath_move(const struct root *root, const char *from, const char *to)
{
    if (strncmp(to, from, strlen(from)) == 0 && to[strlen(from)] == '/') {
        errno = EINVAL; /* before any folder is made for it */
        return false;
    }
    struct stat state;
    int source = beneath_open_parent(root, from, MISSING_FAIL);
    bool is_there =
        source >= 0 && fstatat(source, basename(from), &state, AT_SYMLINK_NOFOLLOW) == 0;
    int target = is_there ? beneath_open_parent(root, to, MISSING_MAKE) : -1;
    bool is_moved = target >= 0 && renameat(source, basename(from), target, basename(to)) == 0;
    release(target);
    release(source);
    return is_moved;
}
