/* cli/core/files.h: the small files that hold keys and settings. */
#pragma once

#include "access/secret.h"
#include "util/error.h"

/* A floor against passwords; 32 random hexadecimal digits are 128 bits. */
enum {
    SECRET_MIN_LENGTH = 16
};

/*
 * Reads a secret that is one word of printable ASCII. A byte-order mark, and white space around
 * the word, are left out.
 */
bool read_secret_file(const char *path, char secret[static SECRET_MAX_LENGTH + 1],
                      struct error *error);

/* Reads a secret as read_secret_file does, but takes any one line long enough to sign with. */
bool read_signing_secret(const char *path, char secret[static SECRET_MAX_LENGTH + 1],
                         struct error *error);

/* Reads the token from `path` if that is not NULL, or else from $PORTHOLE_TOKEN; "" for none. */
bool read_given_token(const char *path, char token[static SECRET_MAX_LENGTH + 1],
                      struct error *error);

/* Writes the bytes to the file, or to stdout for NULL. */
bool save_bytes(const struct buffer *bytes, const char *file, struct error *error);
