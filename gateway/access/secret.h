/* access/secret.h: keys and tokens: making them, and comparing them without giving them away. */
#pragma once

#include "util/buffer.h"

#define SECRET_ALPHABET "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

enum {
    SECRET_LENGTH = 32,      /* of one that we make: letters and digits, 190 bits */
    SECRET_MAX_LENGTH = 256, /* of one that we are given */
};

/* A SHA-256 digest. Comparing two takes the same time, whatever their texts' lengths and bytes. */
struct digest {
    uint8_t bytes[32];
};

/* Fills `text` with `length` random letters and digits, and a terminator. */
void secret_generate(char *text, size_t length);
void secret_random_bytes(uint8_t *bytes, size_t count);

struct digest digest_of(const char *text);

/* The HMAC-SHA256 of the bytes under this secret. */
struct digest digest_signed(const char *secret, const void *bytes, size_t count);
void digest_put_hex(struct buffer *out, const struct digest *digest);
bool digest_equal(const struct digest *a, const struct digest *b);
