#include "marks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

static const char prefix[] = "mark-";

unsigned marks_add(struct marks *self, audience_t audience)
{
    CHECK(self->last < UINT16_MAX, "the simulation has run out of marks");
    self->audiences[++self->last] = audience;
    return self->last;
}

void marks_show(struct marks *self, unsigned mark, audience_t audience)
{
    self->audiences[mark] |= audience;
}

void mark_as_text(unsigned mark, char text[static MARK_TEXT_SIZE])
{
    text[0] = '\0';
    if (mark)
        snprintf(text, MARK_TEXT_SIZE, "%s%05u", prefix, mark & UINT16_MAX);
}

/* The number, and beside it a hash of the number, so that no other picture looks like a mark. */
uint32_t mark_as_pixel(unsigned mark, int x)
{
    return x % 2 == 0 ? 0xfe0000 | mark : (mark * 0x9e3779b1U) >> 8;
}

static const char *find_prefix(const char *text, const char *end)
{
    const char *found = memmem(text, (size_t)(end - text), prefix, strlen(prefix));
    return found && end - found >= MARK_TEXT_SIZE - 1 ? found : NULL;
}

unsigned mark_in_text(const void *text, size_t length)
{
    const char *found = find_prefix(text, (const char *)text + length);
    char digits[MARK_TEXT_SIZE] = "";
    if (found)
        memcpy(digits, found + strlen(prefix), MARK_TEXT_SIZE - sizeof prefix);
    return (unsigned)strtoul(digits, NULL, 10);
}

void marks_check(const struct marks *self, int reader, unsigned mark, const char *where)
{
    if (!mark || self->audiences[mark] == EVERYONE)
        return;
    CHECK(self->audiences[mark] >> reader & 1, "secret %u has reached %s %d, in %s", mark,
          reader == THE_API ? "the API, which is number" : "person", reader, where);
    count(SAW_SECRET_SEEN);
}

void marks_check_text(const struct marks *self, int reader, const void *text, size_t length,
                      const char *where)
{
    const char *end = (const char *)text + length;
    for (const char *next = text; (next = find_prefix(next, end)); next++)
        marks_check(self, reader, mark_in_text(next, (size_t)(end - next)), where);
}

void marks_check_pixels(const struct marks *self, int reader, const uint32_t *pixels, int count,
                        const char *where)
{
    unsigned checked = 0;
    for (int i = 0; i + 1 < count; i++) {
        unsigned mark = pixels[i] & UINT16_MAX;
        if (mark != checked && pixels[i] == mark_as_pixel(mark, 0) &&
            pixels[i + 1] == mark_as_pixel(mark, 1))
            marks_check(self, reader, checked = mark, where);
    }
}
