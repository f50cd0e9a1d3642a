/* util/base64.h: bytes as base64 and back, with OpenSSL. */
#pragma once

#include "util/buffer.h"

void base64_encode(struct buffer *out, const void *bytes, size_t count);

/* Appends the bytes that padded base64 stands for. False if the text is anything else. */
bool base64_decode(struct buffer *out, const char *text);
