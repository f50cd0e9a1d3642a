#include "files/listing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_TEXT_SIZE (2 * MIB) /* of all the paths and targets */

#define LOOKUP_SIZE (64 * KIB) /* a group's entry has all of its members */

/* Names an entry's owner and group. Entries mostly have those of the one before, which may be NULL.
 */
static void name_owners(struct file_entry *self, const struct file_entry *before)
{
    uid_t uid = self->state.st_uid;
    gid_t gid = self->state.st_gid;
    if (before && before->state.st_uid == uid && before->state.st_gid == gid) {
        memcpy(self->owner, before->owner, sizeof self->owner);
        memcpy(self->group, before->group, sizeof self->group);
        return;
    }
    char text[LOOKUP_SIZE];
    struct passwd user;
    struct passwd *has_user;
    struct group group;
    struct group *has_group;
    snprintf(self->owner, sizeof self->owner, "%u", uid);
    snprintf(self->group, sizeof self->group, "%u", gid);
    if (getpwuid_r(uid, &user, text, sizeof text, &has_user) == 0 && has_user)
        snprintf(self->owner, sizeof self->owner, "%s", user.pw_name);
    if (getgrgid_r(gid, &group, text, sizeof text, &has_group) == 0 && has_group)
        snprintf(self->group, sizeof self->group, "%s", group.gr_name);
}

/* Fills in an entry that has its path, given the folder that holds it. */
static bool read_in_folder(struct file_entry *self, const struct root *root, int folder)
{
    const char *name = basename(self->path);
    if (fstatat(folder, name, &self->state, AT_SYMLINK_NOFOLLOW) < 0)
        return false;
    char target[PATH_MAX] = "";
    if (!S_ISLNK(self->state.st_mode) || readlinkat(folder, name, target, PATH_MAX - 1) < 0)
        return true;
    self->link_target = must_have(strdup(target));
    struct stat state;
    if (beneath_stat(root, self->path, &state))
        self->state = state;
    return true;
}

bool file_entry_read(struct file_entry *self, const struct root *root, const char *path)
{
    *self = (struct file_entry){.path = must_have(strdup(path))};
    int folder = beneath_open_parent(root, path, MISSING_FAIL);
    bool is_read = folder >= 0 ? read_in_folder(self, root, folder)
                               : errno == BENEATH_NO_NAME && beneath_stat(root, path, &self->state);
    if (folder >= 0)
        close(folder);
    if (is_read)
        name_owners(self, NULL);
    return is_read;
}

void file_entry_destroy(struct file_entry *self)
{
    free(self->path);
    free(self->link_target);
    *self = (struct file_entry){0};
}

static bool add_contents(struct listing *self, const struct root *root, const char *path, int depth)
{
    int fd = beneath_open_folder(root, path);
    if (fd < 0)
        return false;
    DIR *contents = must_have(fdopendir(fd));
    for (const struct dirent *found; !self->is_truncated && (found = readdir(contents));) {
        if (strcmp(found->d_name, ".") == 0 || strcmp(found->d_name, "..") == 0)
            continue;
        struct buffer text = {0};
        if (strcmp(path, ".") != 0)
            buffer_printf(&text, "%s/", path);
        buffer_printf(&text, "%s", found->d_name);
        struct file_entry entry = {.path = buffer_text(&text), .depth = depth};
        self->is_truncated =
            listing_count(self) == LISTING_MAX_ENTRIES || self->text_size > MAX_TEXT_SIZE;
        if (self->is_truncated || !read_in_folder(&entry, root, fd)) {
            file_entry_destroy(&entry);
            continue;
        }
        self->text_size += text.length + (entry.link_target ? strlen(entry.link_target) : 0);
        buffer_put(&self->entries, &entry, sizeof entry);
    }
    closedir(contents);
    return true;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct file_entry *)a)->path, ((const struct file_entry *)b)->path);
}

bool listing_read(struct listing *self, const struct root *root, const char *path, int depth)
{
    if (!add_contents(self, root, path, 1))
        return false;
    /* A folder further down that cannot be read is listed as if it were empty. */
    for (size_t i = 0; i < listing_count(self) && !self->is_truncated; i++) {
        struct file_entry entry = *listing_entry(self, i);
        if (entry.depth < depth && S_ISDIR(entry.state.st_mode) && !entry.link_target)
            add_contents(self, root, entry.path, entry.depth + 1);
    }
    for (size_t i = 0; i < listing_count(self); i++)
        name_owners(listing_entry(self, i), i ? listing_entry(self, i - 1) : NULL);
    if (listing_count(self) > 0)
        qsort(self->entries.data, listing_count(self), sizeof(struct file_entry), compare_paths);
    return true;
}

void listing_destroy(struct listing *self)
{
    for (size_t i = 0; i < listing_count(self); i++)
        file_entry_destroy(listing_entry(self, i));
    buffer_destroy(&self->entries);
    *self = (struct listing){0};
}
