/* The corners of each format's framing. */
#include <xxhash.h>
#include <zlib.h>

#include "core/text.h"
#include "support/compress.h"
#include "support/random.h"
#include "support/testing.h"
#include "support/unpack.h"

#define ADD(file, literal) append_bytes(file, literal, sizeof(literal) - 1)

#define ZSTD_MAGIC "\x28\xB5\x2F\xFD"
#define ZSTD_LAST_BLOCK_AB "\x11\0\0ab"

static void add_compressed(rs_space *file, compression kind, const char *text, size_t part_bytes)
{
    rs_space part = compress_as(kind, rs_bytes_of(text), part_bytes);
    append_bytes(file, part.data, part.size);
    free(part.data);
}

/* Unpacks *file whole and a byte at a time, expects text from both, and empties *file. */
static unpacked take_file(rs_space *file, const char *text)
{
    unpacked whole = unpack(bytes_in(*file), (unpack_plan){.piece_bytes = SIZE_MAX});
    unpacked cut = unpack(bytes_in(*file), (unpack_plan){.most_in_bytes = 1, .most_out_bytes = 1});
    assert_true(unpacked_alike(&whole, &cut));
    append_bytes(&whole.text, "", 1);
    assert_string_equal((const char *)whole.text.data, text);
    free(whole.text.data);
    free(cut.text.data);
    free(file->data);
    *file = whole.text = (rs_space){0};
    return whole;
}

static unpacked expect_text(rs_space *file, const char *text)
{
    unpacked result = take_file(file, text);
    assert_string_equal(result.fault.reason, "");
    return result;
}

static unpacked expect_fault(rs_space *file, const char *text, const char *cause, size_t offset)
{
    unpacked result = take_file(file, text);
    assert_contains(result.fault.reason, cause);
    assert_int_equal(result.fault.offset, offset);
    return result;
}

static void frames_of_any_codec_may_follow_each_other(void **state)
{
    (void)state;
    rs_space file = {0};
    append_skippable(&file, 3, rs_bytes_of("first"));
    add_compressed(&file, COMPRESS_LZ4_LEGACY, "ab", 1);
    add_compressed(&file, COMPRESS_LZ4_LEGACY, "", 1);
    append_skippable(&file, 0, rs_bytes_of(""));
    add_compressed(&file, COMPRESS_LZ4_INDEPENDENT, "cd", 1);
    add_compressed(&file, COMPRESS_LZ4_LINKED, "ef", 1);
    add_compressed(&file, COMPRESS_ZSTD_FRAMES, "gh", 1);
    append_skippable(&file, 14, rs_bytes_of("a seek table"));
    add_compressed(&file, COMPRESS_GZIP, "ij", 1);
    expect_text(&file, "abcdefghij");

    append_skippable(&file, 15, rs_bytes_of("nothing else"));
    expect_text(&file, "");
    append_skippable(&file, 15, rs_bytes_of("cut"));
    file.size--;
    expect_fault(&file, "", "truncated", 10);
}

static void only_gzip_may_be_padded_with_zeros(void **state)
{
    (void)state;
    static const uint8_t zeros[100];
    for (compression kind = 0; kind < COMPRESSION_COUNT; kind++) {
        for (size_t count = 5; count <= sizeof zeros; count += 95) {
            rs_space file = {0};
            add_compressed(&file, kind, "ab", 1);
            size_t end = file.size;
            append_bytes(&file, zeros, count);
            if (kind >= COMPRESS_GZIP) {
                expect_text(&file, "ab");
                add_compressed(&file, kind, "ab", 1);
                append_bytes(&file, zeros, count);
            }
            ADD(&file, "more text");
            expect_fault(&file, "ab", "trailing bytes", end);
        }
    }
}

static void parts_are_joined_up_to_the_piece_size(void **state)
{
    (void)state;
    static const size_t pieces[COMPRESSION_COUNT][2] = {
        [COMPRESS_ZSTD] = {1, 1},
        [COMPRESS_ZSTD_FRAMES] = {4, 1},
        [COMPRESS_PZSTD] = {4, 4},
        [COMPRESS_LZ4_LINKED] = {1, 1},
        [COMPRESS_LZ4_INDEPENDENT] = {4, 1},
        [COMPRESS_LZ4_LEGACY] = {4, 4},
        [COMPRESS_GZIP] = {1, 1},
        [COMPRESS_GZIP_MEMBERS] = {1, 1},
        [COMPRESS_BGZF] = {5, 1},
    };
    for (compression kind = 0; kind < COMPRESSION_COUNT; kind++) {
        rs_space file = compress_as(kind, rs_bytes_of("abcd"), 1);
        unpacked apart = unpack(bytes_in(file), (unpack_plan){.piece_bytes = 1});
        assert_int_equal(apart.pieces, pieces[kind][0]);
        assert_int_equal(expect_text(&file, "abcd").pieces, pieces[kind][1]);
        free(apart.text.data);
    }
}

static void a_zstd_window_sets_the_workspace_and_has_a_limit(void **state)
{
    (void)state;
    rs_space file = {0};
    ADD(&file, ZSTD_MAGIC "\0\x40" ZSTD_LAST_BLOCK_AB); /* 256 KiB */
    ADD(&file, ZSTD_MAGIC "\0\x58" ZSTD_LAST_BLOCK_AB); /* 2 MiB: a piece of its own */
    ADD(&file, ZSTD_MAGIC "\0\x00" ZSTD_LAST_BLOCK_AB); /* 1 KiB: joins it */
    unpacked result = expect_text(&file, "ababab");
    assert_int_equal(result.pieces, 2);
    assert_in_range(result.largest_workspace_bytes, 2 * RS_MIB, 3 * RS_MIB);

    ADD(&file, ZSTD_MAGIC "\0\x88" ZSTD_LAST_BLOCK_AB); /* 128 MiB */
    ADD(&file, ZSTD_MAGIC "\0\x91" ZSTD_LAST_BLOCK_AB);
    unpacked raised = unpack(bytes_in(file), (unpack_plan){.max_window_bytes = 288 * RS_MIB});
    assert_int_equal(raised.text.size, 4);
    free(raised.text.data);
    result = expect_fault(&file, "ab", "--max-window 288M", 11);
    assert_int_equal(result.fault.status, RINGSCAN_OVER_LIMIT);

    ADD(&file, ZSTD_MAGIC "\x80\xA0\2\0\0\0" ZSTD_LAST_BLOCK_AB); /* 1 GiB, of which 2 are used */
    assert_in_range(expect_text(&file, "ab").largest_workspace_bytes, 1, RS_MIB);
    ADD(&file, ZSTD_MAGIC "\0\xF8" ZSTD_LAST_BLOCK_AB);
    expect_fault(&file, "", "corrupt", 0);
}

static void odd_zstd_frames_are_read_or_refused(void **state)
{
    (void)state;
    rs_space file = {0};
    ADD(&file, ZSTD_MAGIC "\0\0\x2A\0\0x\0\0\0\x01\0\0"); /* a run, and empty blocks */
    expect_text(&file, "xxxxx");
    ADD(&file, ZSTD_MAGIC "\x20\x09\x2A\0\0x\x01\0\0");
    expect_fault(&file, "xxxxx", "stated size", 10);
    ADD(&file, ZSTD_MAGIC "\0\0\x2A\0\0x\x07\0\0");
    expect_fault(&file, "xxxxx", "corrupt", 10);
    ADD(&file, ZSTD_MAGIC "\x04\0" ZSTD_LAST_BLOCK_AB "1234");
    expect_fault(&file, "ab", "checksum", 11);
    ADD(&file, ZSTD_MAGIC "\x01\0\x07" ZSTD_LAST_BLOCK_AB);
    expect_fault(&file, "", "dictionary 7", 0);
    /* libzstd would give this frame of release 0.7 a window beyond any limit. */
    ADD(&file, ZSTD_MAGIC "\0\0" ZSTD_LAST_BLOCK_AB "\x27\xB5\x2F\xFD\0\x88\x40\0\x01x\xC0\0\0");
    expect_fault(&file, "ab", "not a frame", 11);
}

static void add_lz4_header(rs_space *file, const char *descriptor, size_t size)
{
    uint8_t check = (uint8_t)(XXH32(descriptor, size, 0) >> 8);
    ADD(file, "\x04\x22\x4D\x18");
    append_bytes(file, descriptor, size);
    append_bytes(file, &check, 1);
}

static void odd_lz4_frames_are_read_or_refused(void **state)
{
    (void)state;
    rs_space file = {0};
    add_lz4_header(&file, "\x60\x40", 2);
    ADD(&file, "\0\0\0\x80\2\0\0\200ab\0\0\0\0"); /* an empty block is not the end */
    expect_text(&file, "ab");
    add_lz4_header(&file, "\x68\x40\3\0\0\0\0\0\0\0", 10);
    ADD(&file, "\2\0\0\200ab\0\0\0\0");
    expect_fault(&file, "ab", "stated size", 25);
    add_lz4_header(&file, "\x64\x40", 2);
    ADD(&file, "\2\0\0\200ab\0\0\0\0001234");
    expect_fault(&file, "ab", "frame's checksum", 17);
    add_lz4_header(&file, "\x70\x40", 2);
    ADD(&file, "\2\0\0\200ab1234\0\0\0\0");
    expect_fault(&file, "", "block's checksum", 11);
    add_lz4_header(&file, "\x60\x40", 2);
    ADD(&file, "\1\0\1\0");
    expect_fault(&file, "", "larger than its frame allows", 7);
    add_lz4_header(&file, "\x61\x40\7\0\0\0", 6);
    expect_fault(&file, "", "dictionary 7", 0);
    add_lz4_header(&file, "\x62\x40", 2);
    expect_fault(&file, "", "header is invalid", 0);
}

/* A run and then noise is the worst case: the writing starts far ahead, and the block is large. */
static void a_full_lz4_block_decodes_in_place(void **state)
{
    (void)state;
    random_source random = {1};
    rs_space text = {calloc(4, RS_MIB), 4 * RS_MIB};
    require(text.data);
    for (size_t i = 20000; i < text.size; i++) {
        text.data[i] = (uint8_t)random_next(&random);
    }
    rs_space file = compress_as(COMPRESS_LZ4_INDEPENDENT, bytes_in(text), text.size);
    assert_in_range(file.size, text.size - 8 * RS_KIB, text.size - 1);
    unpacked result = unpack(bytes_in(file), (unpack_plan){.most_in_bytes = RS_MIB});
    assert_string_equal(result.fault.reason, "");
    assert_true(rs_bytes_equal(bytes_in(result.text), bytes_in(text)));
    assert_in_range(result.largest_workspace_bytes, 4 * RS_MIB, 4 * RS_MIB + 64 * RS_KIB);
    free(result.text.data);
    free(file.data);
    free(text.data);
}

static void add_gzip_with_every_field(rs_space *file)
{
    static const uint8_t extra[200] = {'x', 'y', 196};
    ADD(file, "\x1F\x8B\x08\x1E\0\0\0\0\0\3\xC8\0");
    append_bytes(file, extra, sizeof extra);
    ADD(file, "name\0comment\0");
    append_le32(file, (uint32_t)crc32_z(0, file->data, file->size));
    file->size -= 2;
    ADD(file, "\1\2\0\xFD\377ab");
    append_le32(file, (uint32_t)crc32_z(0, (const uint8_t *)"ab", 2));
    append_le32(file, 2);
}

static void gzip_headers_and_trailers_are_checked(void **state)
{
    (void)state;
    rs_space file = {0};
    add_gzip_with_every_field(&file);
    expect_text(&file, "ab");
    add_gzip_with_every_field(&file);
    file.data[214] ^= 1;
    expect_fault(&file, "", "checksum of a member's header", 0);
    add_gzip_with_every_field(&file);
    file.data[3] |= 0x80;
    expect_fault(&file, "", "header is invalid", 0);

    for (size_t from_end = 4; from_end <= 8; from_end += 4) {
        add_compressed(&file, COMPRESS_GZIP, "ab", 9);
        size_t second = file.size;
        add_compressed(&file, COMPRESS_GZIP, "cd", 9);
        file.data[file.size - from_end] ^= 1;
        expect_fault(&file, "abcd", "checksum", second);
    }
}

/* ISA-L miscounts its input and output after this one. */
static void an_invalid_distance_code_adds_no_bytes(void **state)
{
    (void)state;
    static const uint8_t filler[1000];
    rs_space file = {0};
    ADD(&file, "\x1F\x8B\x08\0\0\0\0\0\0\3");
    ADD(&file, "\x1B\x7D"); /* fixed codes: length 258, then distance code 30 */
    append_bytes(&file, filler, sizeof filler);
    expect_fault(&file, "", "cannot be decoded", 0);
}

static void bgzf_is_held_to_its_sizes_and_its_last_member(void **state)
{
    (void)state;
    enum { EMPTY_MEMBER_BYTES = 28 };
    rs_space file = {0};
    add_compressed(&file, COMPRESS_BGZF, "ab", 1);
    file.size -= EMPTY_MEMBER_BYTES;
    add_compressed(&file, COMPRESS_GZIP_MEMBERS, "cd", 1);
    add_compressed(&file, COMPRESS_BGZF, "ef", 1);
    assert_int_equal(expect_text(&file, "abcdef").pieces, 2);

    add_compressed(&file, COMPRESS_BGZF, "ab", 1);
    file.size -= EMPTY_MEMBER_BYTES;
    expect_fault(&file, "ab", "truncated", file.size);
    add_compressed(&file, COMPRESS_BGZF, "ab", 1);
    memset(file.data + file.size - EMPTY_MEMBER_BYTES, 0, EMPTY_MEMBER_BYTES);
    expect_fault(&file, "ab", "truncated", file.size);

    /* An extra field that has grown to cover the next member would drop its rows. */
    add_compressed(&file, COMPRESS_BGZF, "ab", 1);
    file.data[10] = (uint8_t)(file.data[10] + file.data[16] + 1);
    expect_fault(&file, "", "stated size", 0);

    for (int change = -1; change <= 1; change += 2) {
        add_compressed(&file, COMPRESS_BGZF, "ab", 1);
        file.data[16] = (uint8_t)(file.data[16] + change);
        expect_fault(&file, "a", "stated size", 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_of_any_codec_may_follow_each_other),
        cmocka_unit_test(only_gzip_may_be_padded_with_zeros),
        cmocka_unit_test(parts_are_joined_up_to_the_piece_size),
        cmocka_unit_test(a_zstd_window_sets_the_workspace_and_has_a_limit),
        cmocka_unit_test(odd_zstd_frames_are_read_or_refused),
        cmocka_unit_test(odd_lz4_frames_are_read_or_refused),
        cmocka_unit_test(a_full_lz4_block_decodes_in_place),
        cmocka_unit_test(gzip_headers_and_trailers_are_checked),
        cmocka_unit_test(an_invalid_distance_code_adds_no_bytes),
        cmocka_unit_test(bgzf_is_held_to_its_sizes_and_its_last_member),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
