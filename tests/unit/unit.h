/* cmocka, with the headers that it expects before it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define RUN_TESTS(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests_name(__FILE__, tests, NULL, NULL);                           \
    }

/* A string literal as a pointer and a length. It may hold zeros. */
#define BYTES(literal) (const uint8_t *)(literal), (sizeof(literal) - 1)

/* Checks a buffer's exact content, and empties it. */
#define assert_wrote(buffer, literal)                                                              \
    do {                                                                                           \
        assert_int_equal((buffer)->length, sizeof(literal) - 1);                                   \
        assert_memory_equal(buffer_text(buffer), literal, sizeof(literal) - 1);                    \
        buffer_destroy(buffer);                                                                    \
    } while (0)

#define assert_mentions(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("'%s' does not mention '%s'", text, part);                                    \
    } while (0)
