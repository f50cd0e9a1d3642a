/* cli/files.h: the small files that hold keys and settings. */
#pragma once

#include "stream/secret.h"
#include "util/error.h"

/* 128 bits, if it is base64. */
enum {
    SECRET_FILE_MIN_LENGTH = 22
};

/* One word of printable ASCII. A byte-order mark, and white space around it, are left out. */
bool read_secret_file(const char *path, char secret[static SECRET_MAX_LENGTH + 1],
                      struct error *error);

/* Replaces the file's content. Only our own user can read a new one. */
bool write_private_file(const char *path, const void *bytes, size_t count, struct error *error);
