#include "report.h"

#include <inttypes.h>
#include <isa-l/crc64.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "timeline.h"

static struct report *current;
static bool is_printing;

void report_start(struct report *self, bool prints_trace)
{
    *self = (struct report){0};
    current = self;
    is_printing = prints_trace;
}

void count(enum kind kind)
{
    current->counts[kind]++;
}

void trace_bytes(const void *bytes, size_t length)
{
    current->simulated_us = timeline_now_us();
    current->hash = crc64_ecma_refl(current->hash ^ timeline_now_us(), bytes, length);
}

static void print_line(const char *prefix, const char *text)
{
    printf("%12.6f %s%s\n", (double)timeline_now_us() / SECOND_US, prefix, text);
    fflush(stdout);
}

void trace(const char *format, ...)
{
    char text[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    trace_bytes(text, strlen(text));
    if (is_printing)
        print_line("", text);
}

void fail(const char *format, ...)
{
    char text[1000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    trace_bytes(text, strlen(text));
    print_line("BROKEN: ", text);
    _exit(1);
}

bool report_print(const struct report *self)
{
#define AS_TEXT(name, text) text,
    static const char *const texts[] = {FOR_EACH_KIND(AS_TEXT)};
    bool has_all = true;
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        printf("%12" PRIu64 " %s\n", self->counts[kind], texts[kind]);
        has_all &= self->counts[kind] > 0;
    }
    return has_all;
}
