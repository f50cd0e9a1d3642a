/* util/file.h: writes small files that only our own user can read. */
#pragma once

#include "util/error.h"

/* Replaces a file, so that a crash leaves the old or the new. Makes missing folders, and blocks. */
bool file_replace(const char *path, const char *text, struct error *error);

/* Overwrites a file in place, so a crash may leave part of it. Refuses a symbolic link. */
bool file_write_private(const char *path, const void *bytes, size_t count, struct error *error);

/*
 * Waits until no other process has locked the folder that the file is in, and locks it. Makes
 * missing folders. The result is for file_unlock. A folder that cannot be locked is left unlocked.
 */
int file_lock_folder_of(const char *path);
void file_unlock(int lock);
