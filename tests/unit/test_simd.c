/* The bulk kernels, on every instruction set, against plain loops. */
#include "core/text.h"
#include "simd/count.h"
#include "simd/utf8.h"
#include "support/random.h"
#include "support/testing.h"

static bool is_valid_slowly(rs_bytes text)
{
    for (size_t at = 0, size = 0; at < text.size; at += size) {
        size = rs_utf8_character_size((rs_bytes){text.data + at, text.size - at});
        if (size == 0) {
            return false;
        }
    }
    return true;
}

static void check_utf8(rs_bytes text)
{
    bool expected = is_valid_slowly(text);
    for (rs_isa isa = 0; isa < RS_ISA_COUNT; isa++) {
        if (rs_isa_is_usable(isa) && rs_utf8_is_valid(isa, text) != expected) {
            char shown[1024];
            fail_msg("%s misjudges %s", rs_isa_name(isa), rs_printable(shown, sizeof shown, text));
        }
    }
}

static void test_utf8_pairs_with_every_ending(void **state)
{
    (void)state;
    static const uint8_t tails[][2] = {{'a', 'a'}, {0x80, 'a'}, {0xBF, 0xBF}, {0x80, 0xC2}};
    for (unsigned pair = 0; pair <= 0xFFFF; pair++) {
        for (size_t i = 0; i < RS_COUNT_OF(tails); i++) {
            const uint8_t text[] = {(uint8_t)(pair >> 8), (uint8_t)pair, tails[i][0], tails[i][1]};
            check_utf8((rs_bytes){text, sizeof text});
        }
    }
}

static void test_utf8_at_every_position_and_length(void **state)
{
    (void)state;
    static const char *const pieces[] = {"\xC3\xA9", "\xE2\x82\xAC", "\xF0\x9F\x98\x80", "\x80",
                                         "\xC3",     "\xE2\x82",     "\xF0\x9F\x98"};
    for (size_t size = 0; size <= 600; size += size < 200 ? 1 : 8) {
        uint8_t *text = malloc(size + !size);
        require(text);
        for (size_t i = 0; i < RS_COUNT_OF(pieces); i++) {
            for (size_t at = 0; at <= size; at++) {
                memset(text, 'a', size);
                memcpy(text + at, pieces[i], rs_min(strlen(pieces[i]), size - at));
                check_utf8((rs_bytes){text, size});
            }
        }
        free(text);
    }
}

static void test_utf8_in_long_texts(void **state)
{
    (void)state;
    random_source random = {1};
    uint8_t text[20000];
    for (int round = 0; round < 1000; round++) {
        size_t odds = (size_t)1 << random_below(&random, 12);
        size_t size = 0;
        while (size < sizeof text - 4) {
            size_t point = random_one_in(&random, odds) ? random_below(&random, 0x110000) : 'a';
            point >>= 4 * random_below(&random, 3);
            size +=
                rs_utf8_encode(point >> 11 == 0xD800 >> 11 ? 'b' : (uint32_t)point, text + size);
        }
        text[random_below(&random, size)] ^= (uint8_t)random_next(&random);
        check_utf8((rs_bytes){text, size});
    }
}

static void test_counting_every_byte(void **state)
{
    (void)state;
    random_source random = {2};
    uint8_t text[1000];
    for (size_t byte = 0; byte < 256; byte++) {
        size_t size = random_below(&random, sizeof text);
        size_t expected = 0;
        for (size_t i = 0; i < size; i++) {
            text[i] = (uint8_t)(random_one_in(&random, 3) ? byte : random_next(&random));
            expected += text[i] == byte;
        }
        for (rs_isa isa = 0; isa < RS_ISA_COUNT; isa++) {
            if (rs_isa_is_usable(isa)) {
                assert_int_equal(rs_count_byte(isa, (rs_bytes){text, size}, (uint8_t)byte),
                                 expected);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_utf8_pairs_with_every_ending),
        cmocka_unit_test(test_utf8_at_every_position_and_length),
        cmocka_unit_test(test_utf8_in_long_texts),
        cmocka_unit_test(test_counting_every_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
