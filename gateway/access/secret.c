#include "access/secret.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

#include "util/log.h"

void secret_random_bytes(uint8_t *bytes, size_t count)
{
    if (RAND_bytes(bytes, (int)count) != 1) {
        log_error("OpenSSL has no random numbers, so no key can be made");
        log_flush();
        abort();
    }
}

void secret_generate(char *text, size_t length)
{
    static const char alphabet[] = SECRET_ALPHABET;
    for (size_t i = 0; i < length;) {
        uint8_t byte;
        secret_random_bytes(&byte, 1);
        if (byte % 64 < sizeof alphabet - 1) /* a remainder by 62 would favour some letters */
            text[i++] = alphabet[byte % 64];
    }
    text[length] = '\0';
}

struct digest digest_of(const char *text)
{
    struct digest digest;
    must_have(SHA256((const uint8_t *)text, strlen(text), digest.bytes));
    return digest;
}

struct digest digest_signed(const char *secret, const void *bytes, size_t count)
{
    struct digest digest;
    must_have(HMAC(EVP_sha256(), secret, (int)strlen(secret), bytes, count, digest.bytes, NULL));
    return digest;
}

void digest_put_hex(struct buffer *out, const struct digest *digest)
{
    for (size_t i = 0; i < sizeof digest->bytes; i++)
        buffer_printf(out, "%02x", digest->bytes[i]);
}

bool digest_equal(const struct digest *a, const struct digest *b)
{
    return CRYPTO_memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}
