#include "encode/cut_text.h"

#include <string.h>

#include "encode/deflate.h"
#include "rfb/protocol.h"
#include "util/text.h"

static void write_head(struct buffer *out, int64_t length)
{
    buffer_put_u32(out, (uint32_t)RFB_SERVER_CUT_TEXT << 24);
    buffer_put_u32(out, (uint32_t)length); /* negative for the extended form */
}

void cut_text_write_caps(struct buffer *out, uint32_t max_length)
{
    write_head(out, -8);
    buffer_put_u32(out, CUT_CAPS | CUT_REQUEST | CUT_NOTIFY | CUT_PROVIDE | CUT_FORMAT_TEXT);
    buffer_put_u32(out, max_length);
}

void cut_text_write_action(struct buffer *out, uint32_t action)
{
    write_head(out, -4);
    buffer_put_u32(out, action | CUT_FORMAT_TEXT);
}

/* The compressed payload holds the length, the text with CRLF line ends, and a zero. */
void cut_text_write_provide(struct buffer *out, const struct blob *text)
{
    struct buffer plain = {0};
    uint8_t *start = buffer_reserve(&plain, 4 + 2 * text->length + 1) + 4;
    uint8_t *next = start;
    for (size_t i = 0; i < text->length; i++) {
        if (text->data[i] == '\n' && (i == 0 || text->data[i - 1] != '\r'))
            *next++ = '\r';
        *next++ = text->data[i];
    }
    *next++ = '\0';
    buffer_put_u32(&plain, (uint32_t)(next - start));
    plain.length += (size_t)(next - start);

    struct buffer packed = {0};
    struct deflater *deflater = deflater_new();
    packed.length = deflate_into(deflater, plain.data, plain.length, DEFLATE_FINISH,
                                 buffer_reserve(&packed, deflate_bound(plain.length)));
    deflater_free(deflater);
    write_head(out, -4 - (int64_t)packed.length);
    buffer_put_u32(out, CUT_PROVIDE | CUT_FORMAT_TEXT);
    buffer_put(out, packed.data, packed.length);
    buffer_destroy(&packed);
    buffer_destroy(&plain);
}

void cut_text_write_latin1(struct buffer *out, const struct blob *text)
{
    struct buffer bytes = {0};
    text_put_as_latin1(&bytes, (const char *)text->data, text->length);
    write_head(out, (int64_t)bytes.length);
    buffer_put(out, bytes.data, bytes.length);
    buffer_destroy(&bytes);
}

static struct blob *with_plain_newlines(const uint8_t *bytes, size_t length)
{
    struct buffer text = {0};
    text_put_valid(&text, (const char *)bytes, length);
    size_t kept = 0;
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] != '\r' || i + 1 == text.length || text.data[i + 1] != '\n')
            text.data[kept++] = text.data[i];
    text.length = kept;
    return blob_from_buffer(&text);
}

struct blob *cut_text_read_provide(const uint8_t *bytes, size_t length, size_t max_length,
                                   struct error *error)
{
    struct buffer plain = {0};
    struct blob *text = NULL;
    bool inflates = inflate_up_to(bytes, length, 4 + max_length + 1, &plain) && plain.length >= 4;
    size_t stated = inflates ? read_u32(plain.data) : 0; /* with the zero */
    if (stated > max_length + 1)
        error_set(error, "clipboard text of %zu bytes was sent; the limit is %zu", stated - 1,
                  max_length);
    else if (!inflates || stated > plain.length - 4)
        error_set(error, "the clipboard text is damaged");
    else
        text = with_plain_newlines(plain.data + 4, stated);
    buffer_destroy(&plain);
    return text;
}

struct blob *cut_text_read_latin1(const uint8_t *bytes, size_t length)
{
    struct buffer text = {0};
    text_put_latin1(&text, (const char *)bytes, length);
    return blob_from_buffer(&text);
}
