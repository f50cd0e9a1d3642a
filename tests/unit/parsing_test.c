/* The small parsers: chunked bodies, durations, URLs and text. */
#include "unit.h"

#include "cli/core/values.h"
#include "util/chunked.h"
#include "util/text.h"
#include "util/url.h"

TEST(a_chunked_body_comes_out_the_same_wherever_it_is_cut)
{
    static const char wire[] = "3;x=y\r\nabc\r\nA\r\n0123\r\n6789\r\n0\r\nTrailer: 1\r\n\r\nmore";
    for (size_t step = 1; step < sizeof wire; step++) {
        struct chunked chunked = {0};
        struct buffer body = {0};
        for (size_t at = 0; at < sizeof wire - 1; at += step)
            chunked_read(&chunked, (const uint8_t *)wire + at, MIN(step, sizeof wire - 1 - at),
                         &body);
        assert_int_equal(chunked.state, CHUNKED_DONE);
        assert_wrote(&body, "abc0123\r\n6789");
    }
}

TEST(bad_chunks_are_refused)
{
    static const char *const wires[] = {"\r\n", "x\r\n", "123456789\r\n", "1\r\nab\r\n", ";\r\n"};
    for (size_t i = 0; i < ARRAY_LENGTH(wires); i++) {
        struct chunked chunked = {0};
        struct buffer body = {0};
        chunked_read(&chunked, (const uint8_t *)wires[i], strlen(wires[i]), &body);
        assert_int_equal(chunked.state, CHUNKED_MALFORMED);
        buffer_destroy(&body);
    }
}

TEST(durations)
{
    static const struct {
        const char *text;
        uint64_t ms;
    } good[] = {{"30s", 30000}, {"15m", 900000}, {"2h", 7200000}, {"1h30m", 5400000},
                {"250ms", 250}, {"1.5m", 90000}, {"45", 45000},   {"1d", 86400000}};
    static const char *const bad[] = {"",    "m",   "-5s",  "5x",  "1h30",
                                      "1e3", "inf", "0x10", "5 m", "9999d"};
    struct error error;
    uint64_t us;
    for (size_t i = 0; i < ARRAY_LENGTH(good); i++) {
        assert_true(parse_duration(&us, good[i].text, &error));
        assert_int_equal(us, good[i].ms * 1000);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
        assert_false(parse_duration(&us, bad[i], &error));
}

TEST(urls)
{
    struct url url;
    struct error error;
    struct buffer out = {0};
    assert_true(url_parse(&url, "HTTPS://Box.Example:443/a/b", &error));
    url_put_origin(&out, &url);
    assert_wrote(&out, "https://box.example");
    assert_string_equal(url.path, "/a/b");

    assert_true(url_parse(&url, "http://[::1]:8080", &error));
    assert_true(endpoint_is_loopback(&url.endpoint));
    url_put_origin(&out, &url);
    assert_wrote(&out, "http://[::1]:8080");

    static const char *const bad[] = {
        "ftp://a",     "http://",     "http://u@a",          "http://a:",        "http://a:65536",
        "http://[::1", "http://a/?b", "http://a;script-src", "http://a/\r\nX: y"};
    for (size_t i = 0; i < ARRAY_LENGTH(bad); i++)
        assert_false(url_parse(&url, bad[i], &error));
}

TEST(text_comes_out_valid_and_inert)
{
    struct buffer out = {0};
    text_put_valid(&out, "p\xc3\xa4\xf0\x9f\x98\x80|\xc0\xaf|\xed\xa0\x80|\xe2\x82", 17);
    assert_wrote(&out, "pä😀|��|���|��");
    text_put_escaped(&out, "a\"\\\n\x1b[2J\xc2\x9b", TEXT_QUOTED);
    assert_wrote(&out, "\"a\\\"\\\\\\u000a\\u001b[2J\\u009b\"");
}

RUN_TESTS(cmocka_unit_test(a_chunked_body_comes_out_the_same_wherever_it_is_cut),
          cmocka_unit_test(bad_chunks_are_refused), cmocka_unit_test(durations),
          cmocka_unit_test(urls), cmocka_unit_test(text_comes_out_valid_and_inert))
