/* cli/files.h: the small files that hold keys and settings. */
#pragma once

#include "access/secret.h"
#include "util/error.h"

/* A floor against passwords; 32 random hexadecimal digits are 128 bits. */
enum {
    SECRET_MIN_LENGTH = 16
};

/* One word of printable ASCII. A byte-order mark, and white space around it, are left out. */
bool read_secret_file(const char *path, char secret[static SECRET_MAX_LENGTH + 1],
                      struct error *error);

/* The same, but any one line of text, long enough to sign with. */
bool read_signing_secret(const char *path, char secret[static SECRET_MAX_LENGTH + 1],
                         struct error *error);

/* From the file if `path` is not NULL, or else from $PORTHOLE_TOKEN, or else "". */
bool read_given_token(const char *path, char token[static SECRET_MAX_LENGTH + 1],
                      struct error *error);
