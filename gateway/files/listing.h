/* files/listing.h: what is in a folder. It all blocks, and sets errno on failure. */
#pragma once

#include "files/beneath.h"
#include "util/buffer.h"

enum {
    LISTING_MAX_ENTRIES = 10000,
    LISTING_MAX_DEPTH = 32,
    LISTING_NAME_SIZE = 64,
};

struct file_entry {
    char *path;        /* relative to the root */
    char *link_target; /* NULL unless it is a link */
    struct stat state; /* of what it leads to; of the link itself if that is not beneath the root */
    char owner[LISTING_NAME_SIZE]; /* a name, or else the number */
    char group[LISTING_NAME_SIZE];
    int depth;
};

/* All zero is empty. */
struct listing {
    struct buffer entries; /* struct file_entry, sorted by path */
    size_t text_size;
    bool is_truncated;
};

bool file_entry_read(struct file_entry *self, const struct root *root, const char *path);
void file_entry_destroy(struct file_entry *self);

/*
 * Lists a folder to this depth, without going through links. If there is too much, the deepest
 * entries are the first to be left out.
 */
bool listing_read(struct listing *self, const struct root *root, const char *path, int depth);
void listing_destroy(struct listing *self);

static inline size_t listing_count(const struct listing *self)
{
    return self->entries.length / sizeof(struct file_entry);
}

static inline struct file_entry *listing_entry(const struct listing *self, size_t index)
{
    return (struct file_entry *)self->entries.data + index;
}
