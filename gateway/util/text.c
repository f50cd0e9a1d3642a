#include "util/text.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum {
    REPLACEMENT = 0xfffd
};

uint32_t text_take_character(const char **next, const char *end)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)(*next)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    int more = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || end - *next < more)
        return REPLACEMENT;

    uint32_t code = bytes[0] & (0x3fU >> more);
    for (int i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return REPLACEMENT;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < smallest[more] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return REPLACEMENT;
    *next += more;
    return code;
}

static void put_character(struct buffer *out, uint32_t code, const char *start, const char *end)
{
    if (code == REPLACEMENT)
        buffer_put(out, "\xef\xbf\xbd", 3);
    else
        buffer_put(out, start, (size_t)(end - start));
}

void text_put_valid(struct buffer *out, const char *bytes, size_t length)
{
    text_put_valid_with_zeros(out, bytes, strnlen(bytes, length));
}

void text_put_valid_with_zeros(struct buffer *out, const char *bytes, size_t length)
{
    const char *run = bytes; /* good so far, and written in one go */
    const char *end = bytes + length;
    for (const char *next = bytes; next < end;) {
        const char *start = next;
        if (text_take_character(&next, end) == REPLACEMENT) {
            buffer_put(out, run, (size_t)(start - run));
            put_character(out, REPLACEMENT, start, next);
            run = next;
        }
    }
    buffer_put(out, run, (size_t)(end - run));
}

void text_put_as_latin1(struct buffer *out, const char *bytes, size_t length)
{
    buffer_reserve(out, length);
    for (const char *next = bytes, *end = bytes + length; next < end;) {
        uint32_t code = text_take_character(&next, end);
        out->data[out->length++] = code < 0x100 ? (uint8_t)code : '?';
    }
}

void text_put_latin1(struct buffer *out, const char *bytes, size_t length)
{
    for (const uint8_t *c = (const uint8_t *)bytes, *end = c + strnlen(bytes, length); c < end;
         c++) {
        if (*c >= 0x80)
            buffer_put_u8(out, 0xc0U | *c >> 6);
        buffer_put_u8(out, *c >= 0x80 ? 0x80U | (*c & 0x3f) : *c);
    }
}

static struct buffer fold(const char *text, locale_t locale)
{
    struct buffer folded = {0};
    for (const char *next = text, *end = text + strlen(text) + 1; next < end;) {
        wint_t code = text_take_character(&next, end);
        wchar_t lower = (wchar_t)(locale ? towlower_l(code, locale) : towlower(code));
        buffer_put(&folded, &lower, sizeof lower);
    }
    return folded;
}

bool text_contains_folded(const char *text, const char *part)
{
    locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    struct buffer folded[] = {fold(text, locale), fold(part, locale)};
    bool found = wcsstr((const wchar_t *)folded[0].data, (const wchar_t *)folded[1].data) != NULL;
    buffer_destroy(&folded[0]);
    buffer_destroy(&folded[1]);
    if (locale)
        freelocale(locale);
    return found;
}

static bool is_control(uint32_t code)
{
    return code < ' ' || (code >= 0x7f && code <= 0x9f) || code == 0x2028 || code == 0x2029;
}

void text_put_escaped(struct buffer *out, const char *text, enum text_style style)
{
    if (style == TEXT_QUOTED)
        buffer_put_u8(out, '"');
    for (const char *next = text, *end = text + strlen(text); next < end;) {
        const char *start = next;
        uint32_t code = text_take_character(&next, end);
        if (style == TEXT_QUOTED && (code == '"' || code == '\\'))
            buffer_put_u8(out, '\\');
        if (is_control(code))
            buffer_printf(out, "\\u%04x", code);
        else
            put_character(out, code, start, next);
    }
    if (style == TEXT_QUOTED)
        buffer_put_u8(out, '"');
}
