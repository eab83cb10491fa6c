/* Every codec gives the same text and the same fault, wherever input and output are cut. */
#include <stdio.h>

#include "core/text.h"
#include "support/compress.h"
#include "support/random.h"
#include "support/testing.h"
#include "support/unpack.h"

/* Rows, long runs and noise, so that every type of block occurs. */
static rs_space make_text(random_source *random, size_t size)
{
    rs_space text = {0};
    append_bytes(&text, "", 0);
    while (text.size < size) {
        uint8_t part[2000];
        size_t length = 1 + random_below(random, sizeof part);
        if (random_one_in(random, 200)) {
            memset(part, 'x', length);
        } else if (random_one_in(random, 200)) {
            for (size_t i = 0; i < length; i++) {
                part[i] = (uint8_t)random_next(random);
            }
        } else {
            length = (size_t)snprintf((char *)part, sizeof part, "%zu,item %zu,true\n",
                                      random_below(random, 100000), random_below(random, 50));
        }
        append_bytes(&text, part, rs_min(length, size - text.size));
    }
    return text;
}

static size_t random_size(random_source *random, size_t most)
{
    return 1 + random_below(random, 1 + (most >> random_below(random, 10)));
}

static unpack_plan random_plan(random_source *random, size_t size)
{
    return (unpack_plan){.seed = random_next(random),
                         .most_in_bytes = size / 2000 + random_size(random, size),
                         .most_out_bytes = size / 2000 + random_size(random, 4 * size),
                         .piece_bytes = random_size(random, size)};
}

static bool starts_with(rs_space text, rs_space start)
{
    return start.size <= text.size &&
           rs_bytes_equal(bytes_in(start), (rs_bytes){text.data, start.size});
}

/* Unpacks file whole and in random cuts, and returns what both gave. */
static unpacked unpack_twice(rs_bytes file, random_source *random, compression kind)
{
    uint64_t seed = random->state;
    unpacked whole = unpack(file, (unpack_plan){.piece_bytes = SIZE_MAX});
    unpacked cut = unpack(file, random_plan(random, file.size));
    if (!unpacked_alike(&whole, &cut)) {
        fail_msg("%s, seed %ju: %zu bytes and \"%s\" at %jd, but cut: %zu and \"%s\" at %jd",
                 compression_name(kind), (uintmax_t)seed, whole.text.size, whole.fault.reason,
                 (intmax_t)whole.fault.offset, cut.text.size, cut.fault.reason,
                 (intmax_t)cut.fault.offset);
    }
    free(cut.text.data);
    return whole;
}

static void sound_files_decode_exactly(void **state)
{
    (void)state;
    random_source random = {1};
    for (int round = 0; round < 12 * COMPRESSION_COUNT; round++) {
        compression kind = (compression)(round % COMPRESSION_COUNT);
        size_t size = round < COMPRESSION_COUNT ? 0 : random_size(&random, 600 * RS_KIB);
        rs_space text = make_text(&random, size);
        rs_space file = compress_as(kind, bytes_in(text), size / 100 + random_size(&random, size));
        unpacked result = unpack_twice(bytes_in(file), &random, kind);
        assert_string_equal(result.fault.reason, "");
        assert_true(rs_bytes_equal(bytes_in(result.text), bytes_in(text)));
        free(result.text.data);
        free(file.data);
        free(text.data);
    }
}

/* Such a file is whole again when it is cut between two parts. */
static bool is_a_series(compression kind)
{
    return kind == COMPRESS_ZSTD_FRAMES || kind == COMPRESS_PZSTD || kind == COMPRESS_LZ4_LEGACY ||
           kind == COMPRESS_GZIP_MEMBERS;
}

static void check_truncated(compression kind, rs_space text, rs_bytes file, size_t part_bytes,
                            random_source *random)
{
    unpacked result = unpack_twice(file, random, kind);
    assert_true(starts_with(text, result.text));
    if (result.fault.status == 0) {
        assert_true(is_a_series(kind));
        assert_int_equal(result.text.size % part_bytes, 0);
    } else {
        assert_int_equal(result.fault.status, RINGSCAN_BAD_INPUT);
        assert_contains(result.fault.reason, "truncated");
        assert_int_equal(result.fault.offset, file.size);
    }
    free(result.text.data);
}

static void every_truncation_is_reported(void **state)
{
    (void)state;
    random_source random = {2};
    rs_space text = make_text(&random, 1000);
    for (compression kind = 0; kind < COMPRESSION_COUNT; kind++) {
        rs_space file = compress_as(kind, bytes_in(text), 300);
        for (size_t size = 1; size < file.size; size++) {
            check_truncated(kind, text, (rs_bytes){file.data, size}, 300, &random);
        }
        free(file.data);
    }
    free(text.data);
}

static void large_files_are_truncated_alike(void **state)
{
    (void)state;
    random_source random = {3};
    rs_space text = make_text(&random, 150 * RS_KIB);
    for (compression kind = 0; kind < COMPRESSION_COUNT; kind++) {
        rs_space file = compress_as(kind, bytes_in(text), 60000);
        for (int round = 0; round < 20; round++) {
            size_t size = 1 + random_below(&random, file.size - 1);
            check_truncated(kind, text, (rs_bytes){file.data, size}, 60000, &random);
        }
        free(file.data);
    }
    free(text.data);
}

static void check_flipped(compression kind, rs_space text, rs_space file, size_t at,
                          random_source *random)
{
    uint8_t mask = (uint8_t)(1U << random_below(random, 8));
    file.data[at] ^= mask;
    unpacked result = unpack_twice(bytes_in(file), random, kind);
    file.data[at] ^= mask;
    /* Legacy lz4 has no checksum, and a skippable frame's length may come to cover a frame. */
    if (result.fault.status == 0 && kind != COMPRESS_LZ4_LEGACY && kind != COMPRESS_PZSTD) {
        assert_true(rs_bytes_equal(bytes_in(result.text), bytes_in(text)));
    }
    free(result.text.data);
}

static void no_flipped_bit_goes_unnoticed(void **state)
{
    (void)state;
    random_source random = {4};
    rs_space small = make_text(&random, 1000);
    rs_space large = make_text(&random, 200 * RS_KIB);
    for (compression kind = 0; kind < COMPRESSION_COUNT; kind++) {
        rs_space file = compress_as(kind, bytes_in(small), 300);
        for (size_t at = 0; at < file.size; at++) {
            check_flipped(kind, small, file, at, &random);
        }
        free(file.data);
        file = compress_as(kind, bytes_in(large), 20000);
        for (int round = 0; round < 20; round++) {
            check_flipped(kind, large, file, random_below(&random, file.size), &random);
        }
        free(file.data);
    }
    free(small.data);
    free(large.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_files_decode_exactly),
        cmocka_unit_test(every_truncation_is_reported),
        cmocka_unit_test(large_files_are_truncated_alike),
        cmocka_unit_test(no_flipped_bit_goes_unnoticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
