/* net/assets.h: the web files inside the binary. web/build.mjs writes the table. */
#pragma once

#include "util/base.h"

struct asset {
    const char *path;
    const char *content_type;
    const char *etag;
    bool immutable; /* its path changes with its content */
    const uint8_t *plain;
    size_t plain_size;
    const uint8_t *gzipped;
    size_t gzipped_size;
};

extern const struct asset assets[];
extern const size_t asset_count;
