/* Clipboard text from a viewer: inflated or Latin-1, it comes out as UTF-8 within the limit. */
#include "fuzz.h"

#include <jansson.h>

#include "encode/cut_text.h"

enum {
    LIMIT = 8192,
    PROVIDE_HEAD = 12,
};

static bool is_utf8(const struct blob *text)
{
    json_t *string = json_stringn((const char *)text->data, text->length);
    json_decref(string);
    return string != NULL;
}

static void read_provide(const uint8_t *bytes, size_t length)
{
    struct error error;
    struct blob *text = cut_text_read_provide(bytes, length, LIMIT, &error);
    assert(!text ||
           (text->length <= (size_t)3 * LIMIT && is_utf8(text))); /* a bad byte becomes three */
    blob_unref(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    read_provide(bytes, length);

    /* Mutated zlib data seldom inflates, so the bytes are also tried as what it would hold. */
    struct buffer message = {0};
    cut_text_write_provide(&message, &(struct blob){.data = (uint8_t *)bytes, .length = length});
    read_provide(message.data + PROVIDE_HEAD, message.length - PROVIDE_HEAD);

    struct blob *text = cut_text_read_latin1(bytes, length);
    assert(is_utf8(text));
    cut_text_write_latin1(&message, text);
    blob_unref(text);
    buffer_destroy(&message);
    return 0;
}
