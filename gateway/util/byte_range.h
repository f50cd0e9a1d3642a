/* util/byte_range.h: HTTP's Range header. */
#pragma once

#include "util/base.h"

struct byte_range {
    enum {
        RANGE_WHOLE,
        RANGE_PART,
        RANGE_BEYOND_END,
    } kind;
    uint64_t offset;
    uint64_t size;
};

/* What a header asks of a file. As HTTP has it, all but one well-formed range gets the whole. */
struct byte_range byte_range_parse(const char *header, uint64_t file_size);
