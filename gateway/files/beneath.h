/*
 * files/beneath.h: paths that cannot leave a root folder, because the kernel resolves them.
 *
 * A function that touches the disk blocks, and on failure gives false or -1 and sets errno.
 */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "util/error.h"

/* Further values for errno. */
enum {
    BENEATH_OUTSIDE = 1000,
    BENEATH_NOT_REGULAR, /* nor a folder, for which there is EISDIR */
    BENEATH_NO_ROOT,     /* the root has been removed, or replaced by a link */
    BENEATH_NO_NAME,     /* the path is the root, or ends in .. */
};

/* The root is opened anew for each use, so it may be removed and made again. */
struct root {
    char path[PATH_MAX]; /* absolute, with no link in it */
    const char *alias;   /* as it was given */
};

/* Checks that a folder can be a root. `path` outlives it. */
bool root_init(struct root *self, const char *path, struct error *error);

/*
 * Turns a client's path into one that is relative to the root, for the functions below: "." or
 * names with single slashes between. The caller frees it. NULL if it is absolute and elsewhere.
 */
char *root_relative(const struct root *self, const char *path);

/* The absolute form of a relative path, which the caller frees. */
char *root_absolute(const struct root *self, const char *path);

/* Gets the state of what a path leads to. */
bool beneath_stat(const struct root *root, const char *path, struct stat *state);

/* These open a regular file, or a folder, for reading. No other kind of file is ever opened. */
int beneath_open_file(const struct root *root, const char *path, struct stat *state);
int beneath_open_folder(const struct root *root, const char *path);

enum missing_folders {
    MISSING_FAIL,
    MISSING_MAKE,
    MISSING_SKIP, /* take the deepest one that exists */
};

/* Opens the folder that holds the path's last name, which is basename(path). */
int beneath_open_parent(const struct root *root, const char *path, enum missing_folders missing);

/* Follows the path's last name for as long as it is a link. The caller frees the result. */
char *beneath_follow(const struct root *root, const char *path);

/* Makes a folder, and those above it. `*was_there` tells whether there was one already. */
bool beneath_make_folder(const struct root *root, const char *path, bool *was_there);

/* These remove or move a link itself, and never what it leads to. */
bool beneath_remove(const struct root *root, const char *path, bool with_contents);
bool beneath_move(const struct root *root, const char *from, const char *to);

/* The path by which an open file can be opened again, or given a name. */
struct descriptor_path {
    char text[32];
};
struct descriptor_path path_of_descriptor(int fd);
