#include "cli/core/files.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "access/signed_key.h"

static bool take_secret(const char *content, size_t length, const char *source, bool is_for_signing,
                        char secret[static SECRET_MAX_LENGTH + 1], struct error *error)
{
    const char *start = content;
    const char *end = content + length;
    if (length >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;

    for (const char *c = start; c < end; c++)
        if (is_for_signing ? iscntrl((unsigned char)*c) : !isgraph((unsigned char)*c))
            return error_set(error, "%s must hold one %s, saved as UTF-8", source,
                             is_for_signing ? "line of text" : "word of printable ASCII");
    int least = is_for_signing ? SIGNING_SECRET_MIN_LENGTH : SECRET_MIN_LENGTH;
    if (end - start < least || end - start > SECRET_MAX_LENGTH)
        return error_set(error,
                         "%s holds %td characters, and needs %d to %d; `openssl rand -hex %d` "
                         "makes a good secret",
                         source, end - start, least, SECRET_MAX_LENGTH, least);
    snprintf(secret, SECRET_MAX_LENGTH + 1, "%.*s", (int)(end - start), start);
    return true;
}

static bool read_file(const char *path, bool is_for_signing,
                      char secret[static SECRET_MAX_LENGTH + 1], struct error *error)
{
    char content[4 * SECRET_MAX_LENGTH];
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(content, 1, sizeof content, file) : 0;
    int failure = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (failure)
        return error_set(error, "cannot read %s: %s", path, strerror(failure));
    return take_secret(content, length, path, is_for_signing, secret, error);
}

bool read_secret_file(const char *path, char secret[static SECRET_MAX_LENGTH + 1],
                      struct error *error)
{
    return read_file(path, false, secret, error);
}

bool read_signing_secret(const char *path, char secret[static SECRET_MAX_LENGTH + 1],
                         struct error *error)
{
    return read_file(path, true, secret, error);
}

bool read_given_token(const char *path, char token[static SECRET_MAX_LENGTH + 1],
                      struct error *error)
{
    if (path)
        return read_secret_file(path, token, error);
    const char *text = getenv("PORTHOLE_TOKEN");
    token[0] = '\0';
    return !text || !*text ||
           take_secret(text, strlen(text), "PORTHOLE_TOKEN", false, token, error);
}

bool save_bytes(const struct buffer *bytes, const char *file, struct error *error)
{
    FILE *out = file ? fopen(file, "we") : stdout;
    bool is_written = out && fwrite(bytes->data, 1, bytes->length, out) == bytes->length;
    is_written &= out && (file ? fclose(out) : fflush(out)) == 0;
    return is_written ||
           error_set(error, "cannot write %.200s: %s", file ? file : "to stdout", strerror(errno));
}
