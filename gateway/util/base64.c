#include "util/base64.h"

#include <openssl/evp.h>
#include <string.h>

void base64_encode(struct buffer *out, const void *bytes, size_t count)
{
    uint8_t *text = buffer_reserve(out, 4 * howmany(count, 3) + 1);
    out->length += (size_t)EVP_EncodeBlock(text, bytes, (int)count);
}

bool base64_decode(struct buffer *out, const char *text)
{
    size_t length = strlen(text);
    size_t padding = length - strcspn(text, "=");
    int padded_count =
        EVP_DecodeBlock(buffer_reserve(out, length + 1), (const uint8_t *)text, (int)length);
    if (padding > 2 || padded_count < (int)padding)
        return false;
    out->length += (size_t)padded_count - padding;
    return true;
}
