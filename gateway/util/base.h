/* util/base.h: the few macros and allocators that every part uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* MIN, MAX */

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

/*
 * These allocate, or check an allocation, and end the process instead of returning NULL. Every size
 * that a peer can influence is bounded before it gets here, so running out of memory is the
 * machine's fault and no caller could mend it.
 */
void *must_have(void *allocated) __attribute__((returns_nonnull));
void *must_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *must_realloc(void *memory, size_t size) __attribute__((returns_nonnull));
