#include "util/base.h"

#include <stdio.h>
#include <stdlib.h>

void *must_have(void *allocated)
{
    if (!allocated) {
        fputs("porthole: out of memory\n", stderr); /* the log would need some */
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
