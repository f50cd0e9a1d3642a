#include "util/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Holds any message but pixels and cursors. */
enum {
    FIRST_CAPACITY = 128
};

void buffer_destroy(struct buffer *self)
{
    free(self->data);
    *self = (struct buffer){0};
}

uint8_t *buffer_reserve(struct buffer *self, size_t count)
{
    if (!self->data || self->capacity - self->length < count) {
        self->capacity = MAX(self->length + count, MAX(self->capacity * 2, FIRST_CAPACITY));
        self->data = must_realloc(self->data, self->capacity);
    }
    return self->data + self->length;
}

uint8_t *buffer_extend(struct buffer *self, size_t count)
{
    uint8_t *room = buffer_reserve(self, count);
    self->length += count;
    return room;
}

void buffer_put(struct buffer *self, const void *bytes, size_t count)
{
    if (count > 0)
        memcpy(buffer_extend(self, count), bytes, count);
}

void buffer_put_u8(struct buffer *self, unsigned value)
{
    *buffer_extend(self, 1) = (uint8_t)value;
}

void buffer_put_u16(struct buffer *self, unsigned value)
{
    uint8_t *bytes = buffer_extend(self, 2);
    bytes[0] = (uint8_t)(value >> 8);
    bytes[1] = (uint8_t)value;
}

void buffer_put_u32(struct buffer *self, uint32_t value)
{
    buffer_put_u16(self, value >> 16);
    buffer_put_u16(self, value & 0xffff);
}

void buffer_printf(struct buffer *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    buffer_put(self, must_have(length < 0 ? NULL : text), (size_t)length);
    free(text);
}

char *buffer_text(struct buffer *self)
{
    *buffer_reserve(self, 1) = '\0';
    return (char *)self->data;
}

struct blob *blob_from_buffer(struct buffer *buffer)
{
    struct blob *self = must_calloc(1, sizeof *self);
    /* Encoders reserve for their worst case; give back what they did not use. */
    self->data = must_realloc(buffer->data, buffer->length);
    self->length = buffer->length;
    self->references = 1;
    *buffer = (struct buffer){0};
    return self;
}

void blob_count_in(struct blob *self, size_t *tally)
{
    self->tally = tally;
    *tally += self->length;
}

struct blob *blob_ref(struct blob *self)
{
    self->references++;
    return self;
}

void blob_unref(struct blob *self)
{
    if (!self || --self->references > 0)
        return;
    if (self->tally)
        *self->tally -= self->length;
    free(self->data);
    free(self);
}
