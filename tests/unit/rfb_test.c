#include "unit.h"

#include "rfb/handshake.h"
#include "rfb/messages.h"
#include "scene.h"

/* Feeds the bytes one at a time. */
static enum rfb_handshake_result greet(const uint8_t *bytes, size_t length, struct buffer *out)
{
    struct rfb_handshake handshake;
    struct error error;
    rfb_handshake_init(&handshake, out);
    enum rfb_handshake_result result = RFB_HANDSHAKE_NOT_YET;
    for (size_t i = 0; i < length; i++) {
        assert_int_equal(result, RFB_HANDSHAKE_NOT_YET);
        result = rfb_handshake_read(&handshake, &(struct rfb_input){bytes + i, 1}, out, &error);
    }
    return result;
}

TEST(each_version_gets_its_own_handshake)
{
    struct buffer out = {0};
    assert_int_equal(greet(BYTES("RFB 003.008\n\1\1"), &out), RFB_HANDSHAKE_DONE);
    assert_wrote(&out, "RFB 003.008\n\1\1\0\0\0\0");
    assert_int_equal(greet(BYTES("RFB 003.007\n\1\0"), &out), RFB_HANDSHAKE_DONE);
    assert_wrote(&out, "RFB 003.008\n\1\1");
    assert_int_equal(greet(BYTES("RFB 003.003\n\1"), &out), RFB_HANDSHAKE_DONE);
    assert_wrote(&out, "RFB 003.008\n\0\0\0\1");
    assert_int_equal(greet(BYTES("RFB 003.005\n\1"), &out), RFB_HANDSHAKE_DONE);
    assert_wrote(&out, "RFB 003.008\n\0\0\0\1");
    assert_int_equal(greet(BYTES("RFB 003.016\n\1\1"), &out), RFB_HANDSHAKE_DONE);
    assert_wrote(&out, "RFB 003.008\n\1\1\0\0\0\0");
    assert_int_equal(greet(BYTES("RFB 003.889\n\1"), &out), RFB_HANDSHAKE_DONE);
    assert_wrote(&out, "RFB 003.008\n\1\1");
}

TEST(a_wrong_handshake_fails)
{
    struct buffer out = {0};
    assert_int_equal(greet(BYTES("GET / HTTP/1"), &out), RFB_HANDSHAKE_FAILED);
    assert_wrote(&out, "RFB 003.008\n\0\0\0\0\0\0\0\x31"
                       "the viewer did not answer with an RFB 3.x version");
    assert_int_equal(greet(BYTES("RFB 003.008\n\2"), &out), RFB_HANDSHAKE_FAILED);
    assert_wrote(&out, "RFB 003.008\n\1\1\0\0\0\1\0\0\0\x1fsecurity type 2 was not offered");
}

static const char conversation[] = "\0\0\0\0"
                                   "\x10\x10\1\1\0\x1f\0\x3f\0\x1f\x0b\5\0\0\0\0"
                                   "\2\0\0\5"
                                   "\0\0\0\x32"
                                   "\0\0\0\7"
                                   "\0\0\0\x10"
                                   "\xff\xff\xff\xe6"
                                   "\xff\xff\xfe\xc8"
                                   "\6\0\0\0\0\0\0\3abc"
                                   "\6\0\0\0\xff\xff\xff\xfc"
                                   "flag"
                                   "\xfb\0\0\x10\0\x10\1\0"
                                   "sixteen bytes..."
                                   "\3\1\0\1\0\2\0\3\0\4"
                                   "\xf8\0\0\0\x80\0\0\1\2hi"
                                   "\5\x09\1\0\2\0"
                                   "\4\1\0\0\0\0\xff\x0d";

TEST(messages_come_out_the_same_wherever_the_bytes_are_cut)
{
    for (size_t step = 1; step < sizeof conversation; step++) {
        struct rfb_parser parser = {0};
        struct rfb_message got[10];
        struct error error;
        size_t count = 0;
        for (size_t at = 0; at < sizeof conversation - 1; at += step) {
            struct rfb_input input = {(const uint8_t *)conversation + at,
                                      MIN(step, sizeof conversation - 1 - at)};
            while (input.length > 0)
                count +=
                    rfb_parser_read(&parser, &input, &got[count], &error) == RFB_PARSER_MESSAGE;
        }
        assert_int_equal(count, 9);
        assert_true(got[0].format.big_endian && got[0].format.channels[1].max == 63);
        assert_true(got[1].features.fence && !got[1].features.copy_rect &&
                    got[1].features.quality == 6);
        assert_int_equal(rfb_features_choose(&got[1].features, &rfb_native_format),
                         RFB_ENCODING_TIGHT);
        assert_int_equal(rfb_features_choose(&got[1].features, &got[0].format), RFB_ENCODING_ZRLE);
        assert_int_equal(got[4].type, RFB_SET_DESKTOP_SIZE);
        assert_memory_equal(&got[5].request.area, (&(box_t){1, 2, 4, 6}), sizeof(box_t));
        assert_true(got[6].fence.flags == 0x80000001 && got[6].fence.length == 2);
        assert_true(got[7].pointer.buttons == 9 && got[7].pointer.x == 256 &&
                    got[7].pointer.y == 512);
        assert_true(got[8].key.down && got[8].key.keysym == 0xff0d);
    }
}

TEST(a_pointer_event_has_a_further_byte_only_while_extended_buttons_are_offered)
{
    struct rfb_input input = {BYTES("\5\x81\0\0\0\0"
                                    "\2\0\0\1\xff\xff\xfe\xc4"
                                    "\5\x81\0\0\0\0\2"
                                    "\5\x80\0\0\0\0\xfd"
                                    "\5\x04\0\0\0\0"
                                    "\2\0\0\0"
                                    "\5\x80\0\0\0\0")};
    static const unsigned expected[] = {0x81, 0x101, 0x80, 0x04, 0x80};
    struct rfb_parser parser = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(expected);) {
        struct rfb_message message;
        struct error error;
        assert_int_equal(rfb_parser_read(&parser, &input, &message, &error), RFB_PARSER_MESSAGE);
        if (message.type == RFB_POINTER_EVENT)
            assert_int_equal(message.pointer.buttons, expected[i++]);
    }
    assert_int_equal(input.length, 0);
}

static void expect_refusal(const uint8_t *bytes, size_t length, const char *cause)
{
    struct rfb_parser parser = {0};
    struct rfb_message message;
    struct error error;
    assert_int_equal(rfb_parser_read(&parser, &(struct rfb_input){bytes, length}, &message, &error),
                     RFB_PARSER_FAILED);
    assert_mentions(error.text, cause);
}

TEST(a_message_past_a_limit_is_refused_from_its_head_alone)
{
    expect_refusal(BYTES("\x63"), "type 99");
    expect_refusal(BYTES("\2\0\1\1"), "257 encodings");
    expect_refusal(BYTES("\xf8\0\0\0\0\0\0\0\x41"), "65 bytes");
    expect_refusal(BYTES("\6\0\0\0\1\0\0\1"), "16777217 bytes");
    expect_refusal(BYTES("\6\0\0\0\x80\0\0\0"), "2147483648 bytes");
}

TEST(an_impossible_pixel_format_is_refused)
{
    expect_refusal(BYTES("\0\0\0\0\x18\x18\0\1\0\xff\0\xff\0\xff\x10\x08\0\0\0\0"), "not 24");
    expect_refusal(BYTES("\0\0\0\0\x20\x18\0\1\0\xff\0\xff\0\xff\xc8\x08\0\0\0\0"), "red");
    expect_refusal(BYTES("\0\0\0\0\x10\x10\0\1\0\x1f\0\xff\0\x1f\0\x09\0\0\0\0"), "green");
    expect_refusal(BYTES("\0\0\0\0\x20\x18\0\1\0\xff\0\xff\0\0\x10\x08\0\0\0\0"), "blue");
    expect_refusal(BYTES("\0\0\0\0\x10\x10\0\0\0\0\0\0\0\0\0\0\0\0\0\0"), "colour map");
}

TEST(the_messages_of_ultravnc_are_passed_over)
{
    struct rfb_input input = {BYTES("\x08\2\0\0"
                                    "\x09\1\0\0"
                                    "\x0a\0\0\1\0\1"
                                    "\x0b\0\0\0\xff\xff\xff\xff"
                                    "\x0b\0\0\0\0\0\0\5hello"
                                    "\x0f\2\0\0"
                                    "\4\1\0\0\0\0\xff\x0d")};
    struct rfb_parser parser = {0};
    struct rfb_message message;
    struct error error;
    assert_int_equal(rfb_parser_read(&parser, &input, &message, &error), RFB_PARSER_MESSAGE);
    assert_true(message.type == RFB_KEY_EVENT && message.key.keysym == 0xff0d);
    assert_int_equal(input.length, 0);
}

TEST(a_maximum_is_rounded_down_to_whole_bits)
{
    struct rfb_format format;
    struct error error;
    struct buffer out = {0};
    assert_true(
        rfb_format_parse(&format, (const uint8_t *)"\x08\3\0\1\0\2\0\2\0\2\0\1\2\0\0\0", &error));
    rfb_format_put_pixel(&format, 0xff00ff, &out);
    assert_wrote(&out, "\5");
}

TEST(random_bytes_are_always_taken_or_refused)
{
    static const uint8_t likely[] = {0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 8, 16, 32, 150, 248, 251, 255};
    for (uint32_t round = 0, seed = 0; round < 20000; round++) {
        uint8_t bytes[128];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = likely[random_between(&seed, 0, sizeof likely - 1)];
        struct rfb_parser parser = {0};
        struct rfb_input input = {bytes, sizeof bytes};
        struct rfb_message message;
        struct error error;
        enum rfb_parser_result result;
        while ((result = rfb_parser_read(&parser, &input, &message, &error)) == RFB_PARSER_MESSAGE)
            continue;
        assert_true(result == RFB_PARSER_FAILED || input.length == 0);
    }
}

TEST(the_cursor_keeps_its_alpha_where_the_encoding_has_one)
{
    uint32_t pixels[] = {0x80400000, 0x00000000};
    struct cursor cursor = {.width = 2, .height = 1, .hot_x = 1, .pixels = pixels};
    struct buffer out = {0};
    rfb_write_cursor_rect(&out, &cursor, RFB_ENCODING_ALPHA_CURSOR, &rfb_native_format);
    assert_wrote(&out, "\0\1\0\0\0\2\0\1\xff\xff\xfe\xc6"
                       "\0\0\0\0"
                       "\x40\0\0\x80\0\0\0\0");
    rfb_write_cursor_rect(&out, &cursor, RFB_ENCODING_VMWARE_CURSOR, &rfb_native_format);
    assert_wrote(&out, "\0\1\0\0\0\2\0\1WMVd"
                       "\1\0"
                       "\x80\0\0\x80\0\0\0\0");
    struct rfb_format rgb565 = {16, 16, true, false, {{31, 11}, {63, 5}, {31, 0}}};
    rfb_write_cursor_rect(&out, &cursor, RFB_ENCODING_CURSOR, &rgb565);
    assert_wrote(&out, "\0\1\0\0\0\2\0\1\xff\xff\xff\x11"
                       "\x80\0\0\0"
                       "\x80");
}

RUN_TESTS(
    cmocka_unit_test(each_version_gets_its_own_handshake),
    cmocka_unit_test(a_wrong_handshake_fails),
    cmocka_unit_test(messages_come_out_the_same_wherever_the_bytes_are_cut),
    cmocka_unit_test(a_pointer_event_has_a_further_byte_only_while_extended_buttons_are_offered),
    cmocka_unit_test(a_message_past_a_limit_is_refused_from_its_head_alone),
    cmocka_unit_test(an_impossible_pixel_format_is_refused),
    cmocka_unit_test(the_messages_of_ultravnc_are_passed_over),
    cmocka_unit_test(a_maximum_is_rounded_down_to_whole_bits),
    cmocka_unit_test(random_bytes_are_always_taken_or_refused),
    cmocka_unit_test(the_cursor_keeps_its_alpha_where_the_encoding_has_one))
