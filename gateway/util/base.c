#include "util/base.h"

#include <stdlib.h>

#include "util/log.h"

void *must_have(void *allocated)
{
    if (!allocated) {
        log_error("out of memory");
        abort();
    }
    return allocated;
}

void *must_calloc(size_t count, size_t size)
{
    return must_have(calloc(MAX(count, 1), size));
}

void *must_realloc(void *memory, size_t size)
{
    return must_have(realloc(memory, MAX(size, 1)));
}
