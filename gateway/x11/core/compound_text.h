/* x11/core/compound_text.h: the encoding that X programs used for any script before UTF-8. */
#pragma once

#include "util/buffer.h"

/*
 * The most bytes that may be converted. It is the size of libxcb-imdkit's inner buffer: an extended
 * segment that crosses the end of that buffer can make the library loop for ever.
 */
enum {
    X11_MAX_COMPOUND_TEXT = 2048
};

/* Builds the converter's tables. Call it before a second thread may convert. */
void x11_compound_text_init(void);

/*
 * Writes COMPOUND_TEXT as valid UTF-8, up to its first zero. STRING, which is Latin-1, is a subset
 * of it. Writes nothing if the text is malformed, too long, or in an unknown character set.
 */
void x11_put_compound_text(struct buffer *out, const char *bytes, size_t length);
