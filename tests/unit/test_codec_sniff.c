#include "codec/codec.h"
#include "core/text.h"
#include "support/compress.h"
#include "support/testing.h"
#include "support/unpack.h"

#define LITERAL(text) ((rs_bytes){(const uint8_t *)(text), sizeof(text) - 1})

/* Gives a byte at a time, as a slow pipe would, and checks that more bytes change nothing. */
static rs_sniff sniff(rs_bytes file, size_t *needed, rs_fault *fault)
{
    rs_sniff verdict = RS_SNIFF_UNDECIDED;
    for (size_t size = 0; size <= file.size; size++) {
        rs_sniff now = rs_codec_sniff((rs_bytes){file.data, size}, size == file.size, fault);
        if (verdict == RS_SNIFF_UNDECIDED) {
            verdict = now;
            *needed = size;
        }
        assert_int_equal(now, verdict);
    }
    assert_in_range(*needed, 0, 512);
    return verdict;
}

static void expect_plain(rs_bytes file, size_t after_bytes)
{
    size_t needed = 0;
    rs_fault fault;
    assert_int_equal(sniff(file, &needed, &fault), RS_SNIFF_PLAIN);
    assert_int_equal(needed, after_bytes);
}

static void expect_refusal(rs_bytes file, const char *name)
{
    size_t needed = 0;
    rs_fault fault;
    assert_int_equal(sniff(file, &needed, &fault), RS_SNIFF_REFUSED);
    assert_int_equal(fault.status, RINGSCAN_BAD_INPUT);
    assert_contains(fault.reason, name);
    assert_contains(fault.reason, "; ");
}

static void codecs_are_known_by_their_magic(void **state)
{
    (void)state;
    for (compression kind = 0; kind < COMPRESSION_COUNT; kind++) {
        rs_space file = compress_as(kind, rs_bytes_of("a,b\n"), 100);
        size_t needed = 0;
        rs_fault fault;
        assert_int_equal(sniff(bytes_in(file), &needed, &fault), RS_SNIFF_COMPRESSED);
        assert_in_range(needed, 2, 4);
        free(file.data);
    }
}

static void text_is_plain_by_the_end_of_its_first_line(void **state)
{
    (void)state;
    expect_plain(LITERAL(""), 0);
    expect_plain(LITERAL("\nmore"), 1);
    expect_plain(LITERAL("a,b\n1,2\n"), 4);
    expect_plain(LITERAL("a\tb\n"), 2);
    expect_plain(LITERAL("\377\376a\0b\0\n\0"), 5);
    expect_plain(LITERAL("PK,name\n1,a\n"), 8);
    expect_plain(LITERAL("BZh9,x\n1,a\n"), 7);
    expect_plain(LITERAL("PAR1,PAR2\n1,2\n"), 10);
    expect_plain(LITERAL("P*M\n1\n"), 4);

    uint8_t line[600];
    memset(line, 'a', sizeof line);
    memcpy(line + 257, "ustar", sizeof "ustar");
    expect_plain((rs_bytes){line, sizeof line}, 101);
}

static void a_part_of_a_magic_is_truncated_unless_it_is_text(void **state)
{
    (void)state;
    expect_plain(LITERAL("("), 1);
    expect_plain(LITERAL("P*M"), 3);
    const rs_bytes stumps[] = {LITERAL("\x1F"), LITERAL("\x28\xB5"), LITERAL("\x28\xB5\x2F"),
                               LITERAL("\x04"), LITERAL("\x04\x22\x4D")};
    for (size_t i = 0; i < RS_COUNT_OF(stumps); i++) {
        rs_fault fault;
        assert_int_equal(rs_codec_sniff(stumps[i], true, &fault), RS_SNIFF_COMPRESSED);
        unpacked result = unpack(stumps[i], (unpack_plan){0});
        assert_contains(result.fault.reason, "truncated");
    }
}

static void containers_are_refused_by_name(void **state)
{
    (void)state;
    expect_refusal(LITERAL("BZh91AY&SY...."), "bzip2");
    expect_refusal(LITERAL("BZh9\x17\x72\x45\x38\x50\x90\0\0\0\0"), "bzip2");
    expect_refusal(LITERAL("\xFD\x37zXZ\0\0\x04"), "xz");
    expect_refusal(LITERAL("PK\x03\x04..........................rows.csv"), "zip");
    expect_refusal(LITERAL("PK\x03\x04"), "zip");
    expect_refusal(LITERAL("PK\x05\x06\0\0"), "zip");
    expect_refusal(LITERAL("PK\x03\x04..........................[Content_Types].xml"), "xlsx");
    expect_refusal(LITERAL("PK\x03\x04..........................docProps/app.xml"), "xlsx");
    expect_refusal(LITERAL("PAR1\x15\x04"), "Parquet");
    expect_refusal(LITERAL("ARROW1\0\0\xFF"), "Arrow");
    expect_refusal(LITERAL("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\0"), "xls");
    expect_refusal(LITERAL("7z\xBC\xAF\x27\x1C\0"), "7z");
    expect_refusal(LITERAL("\xFF\x06\0\0sNaPpY\0"), "snappy");
    expect_refusal(LITERAL("\x27\xB5\x2F\xFD\0"), "zstd 0.7");

    uint8_t tar[1024] = "rows.csv";
    memcpy(tar + 100, "0000644", sizeof "0000644");
    memcpy(tar + 257, "ustar", sizeof "ustar");
    expect_refusal((rs_bytes){tar, sizeof tar}, "tar");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(codecs_are_known_by_their_magic),
        cmocka_unit_test(text_is_plain_by_the_end_of_its_first_line),
        cmocka_unit_test(a_part_of_a_magic_is_truncated_unless_it_is_text),
        cmocka_unit_test(containers_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
