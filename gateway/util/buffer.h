/* util/buffer.h: bytes that grow as they are written, and bytes that several readers share. */
#pragma once

#include "util/base.h"

/* A growing run of bytes. All zero is empty. Numbers are written in network order. */
struct buffer {
    uint8_t *data;
    size_t length;
    size_t capacity;
};

void buffer_destroy(struct buffer *self);

/* Makes room for `count` more bytes and returns where they go. The length stays as it was. */
uint8_t *buffer_reserve(struct buffer *self, size_t count);

/* Appends `count` bytes and returns where they are. The caller must fill them. */
uint8_t *buffer_extend(struct buffer *self, size_t count);

void buffer_put(struct buffer *self, const void *bytes, size_t count);
void buffer_put_u8(struct buffer *self, unsigned value);
void buffer_put_u16(struct buffer *self, unsigned value);
void buffer_put_u32(struct buffer *self, uint32_t value);
void buffer_printf(struct buffer *self, const char *format, ...) PRINTF_LIKE(2);

/* The bytes as a C string, valid until the next write. */
char *buffer_text(struct buffer *self);

/* Finished bytes, counted by reference. Only the event loop's thread touches the count. */
struct blob {
    uint8_t *data;
    size_t length;
    unsigned references;
    size_t *tally; /* see blob_count_in */
};

/* Makes a blob of the buffer's bytes, and leaves the buffer empty. */
struct blob *blob_from_buffer(struct buffer *buffer);

/* Adds the blob's length to the tally for as long as the blob lives. */
void blob_count_in(struct blob *self, size_t *tally);
struct blob *blob_ref(struct blob *self);
void blob_unref(struct blob *self);

static inline uint16_t read_u16(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static inline uint32_t read_u32(const uint8_t *bytes)
{
    return (uint32_t)read_u16(bytes) << 16 | read_u16(bytes + 2);
}
