#include "x11/core/compound_text.h"

#include <stdlib.h>
#include <string.h>
#include <xcb-imdkit/encoding.h>

#include "util/text.h"

void x11_compound_text_init(void)
{
    xcb_compound_text_init();
    /* The first conversion looks up the default character sets, without a lock. */
    free(xcb_compound_text_to_utf8("", 0, NULL));
}

void x11_put_compound_text(struct buffer *out, const char *bytes, size_t length)
{
    length = strnlen(bytes, length);
    if (length > X11_MAX_COMPOUND_TEXT)
        return;
    size_t utf8_length = 0;
    char *utf8 = xcb_compound_text_to_utf8(bytes, length, &utf8_length);
    if (utf8) /* a UTF-8 segment may still hold surrogates, or numbers beyond Unicode */
        text_put_valid(out, utf8, utf8_length);
    free(utf8);
}
