#include "util/byte_range.h"

#include <stdlib.h>
#include <string.h>

#define UNIT "bytes="
#define DIGITS "0123456789"

struct byte_range byte_range_parse(const char *header, uint64_t file_size)
{
    const struct byte_range whole = {RANGE_WHOLE, 0, file_size};
    if (strncasecmp(header, UNIT, strlen(UNIT)) != 0)
        return whole;
    const char *first = header + strlen(UNIT);
    const char *dash = first + strspn(first, DIGITS);
    if (*dash != '-' || dash[1 + strspn(dash + 1, DIGITS)] || (dash == first && !dash[1]))
        return whole;

    uint64_t number = dash[1] ? strtoull(dash + 1, NULL, 10) : UINT64_MAX;
    bool is_suffix = dash == first;
    uint64_t offset = is_suffix ? file_size - MIN(number, file_size) : strtoull(first, NULL, 10);
    if (!is_suffix && number < offset)
        return whole;
    if (offset >= file_size)
        return (struct byte_range){.kind = RANGE_BEYOND_END};
    uint64_t last = is_suffix ? file_size - 1 : MIN(number, file_size - 1);
    return (struct byte_range){RANGE_PART, offset, last - offset + 1};
}
