/*
 * Marks are how the oracle follows information. Whatever the desktop shows or copies is a mark with
 * a number, as pixels or as text, and each mark has the set of those who may know it.
 */
#pragma once

#include "util/base.h"

enum {
    PEOPLE = 5,
    THE_API = PEOPLE, /* agents and apps, as one more member of an audience */
    EVERYONE = (2 << THE_API) - 1,

    MARK_TEXT_SIZE = sizeof "mark-00000",
    MARK_ROWS = 2, /* marks of pixels are only ever in the top rows */
};

/* A mark as an image is this, and then its text. */
#define MARK_IMAGE_START "\x89PNG\r\n\x1a\n"

/* A set of people and THE_API, with a bit for each. */
typedef uint8_t audience_t;

struct marks {
    audience_t audiences[1 << 16];
    uint16_t last;
};

/* Makes a mark, and gives its number, which is never 0. */
unsigned marks_add(struct marks *self, audience_t audience);

/* Lets more of them know a mark. Takes 0, for none. */
void marks_show(struct marks *self, unsigned mark, audience_t audience);

/* These write a mark: as text, which is empty for 0; and as the pixel of a column. */
void mark_as_text(unsigned mark, char text[static MARK_TEXT_SIZE]);
uint32_t mark_as_pixel(unsigned mark, int x);

/* The number of the first mark in a text, or 0. */
unsigned mark_in_text(const void *text, size_t length);

/* These fail if `reader`, a person or THE_API, has been given a mark that is not for them. */
void marks_check(const struct marks *self, int reader, unsigned mark, const char *where);
void marks_check_text(const struct marks *self, int reader, const void *text, size_t length,
                      const char *where);
void marks_check_pixels(const struct marks *self, int reader, const uint32_t *pixels, int count,
                        const char *where);
