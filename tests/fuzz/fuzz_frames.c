/*
 * Walkers and decoders: the result must not depend on the cuts, and must agree with what the
 * codec's own library makes of the whole file.
 */
#define ZLIB_CONST
#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>

#include "core/text.h"
#include "support/compress.h"
#include "support/random.h"
#include "support/testing.h"
#include "support/unpack.h"

enum { SETTING_BYTES = 4, MOST_FILE_BYTES = 4096, REFERENCE_BYTES = 1 << 20 };

#define check(condition) ((condition) ? (void)0 : abort())

/* Each shrinks *out to what it wrote, and returns whether the library accepts the file. */
static bool reference_zstd(rs_bytes file, rs_space *out)
{
    out->size = ZSTD_decompress(out->data, out->size, file.data, file.size);
    return !ZSTD_isError(out->size);
}

static bool reference_lz4(rs_bytes file, rs_space *out)
{
    LZ4F_dctx *context = NULL;
    check(!LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)));
    size_t written = 0;
    size_t result = 0;
    for (size_t at = 0; at < file.size && result == 0;) {
        size_t taken = file.size - at;
        size_t room = out->size - written;
        result = LZ4F_decompress(context, out->data + written, &room, file.data + at, &taken, NULL);
        at += taken;
        written += room;
    }
    LZ4F_freeDecompressionContext(context);
    out->size = written;
    return result == 0;
}

static bool reference_gzip(rs_bytes file, rs_space *out)
{
    z_stream stream = {.next_in = file.data,
                       .avail_in = (uInt)file.size,
                       .next_out = out->data,
                       .avail_out = (uInt)out->size};
    check(inflateInit2(&stream, 16 + MAX_WBITS) == Z_OK);
    int status;
    do {
        inflateReset(&stream);
        status = inflate(&stream, Z_FINISH);
    } while (status == Z_STREAM_END && stream.avail_in > 0);
    inflateEnd(&stream);
    out->size -= stream.avail_out;
    return status == Z_STREAM_END;
}

/* Where we are stricter than the libraries' one-shot calls, on purpose. */
static bool may_refuse_alone(const rs_fault *fault)
{
    static const char *const causes[] = {
        "--max-window",
        "over 2 GiB",
        "dictionary",
        "BGZF",
        "stated size",
        "not a frame",
        "zstd data is corrupt: a block" /* one-shot calls hold no block to its window */};
    for (size_t i = 0; i < RS_COUNT_OF(causes); i++) {
        if (strstr(fault->reason, causes[i])) {
            return true;
        }
    }
    return false;
}

static void compare_with_libraries(rs_bytes file, const unpacked *ours)
{
    static bool (*const references[])(rs_bytes, rs_space *) = {reference_zstd, reference_lz4,
                                                               reference_gzip};
    static uint8_t text[REFERENCE_BYTES];
    for (size_t i = 0; i < RS_COUNT_OF(references); i++) {
        rs_space theirs = {text, sizeof text};
        if (references[i](file, &theirs)) {
            check(ours->fault.status == 0 ? rs_bytes_equal(bytes_in(ours->text), bytes_in(theirs))
                                          : may_refuse_alone(&ours->fault));
        }
    }
}

static compression kind_of(const uint8_t *settings)
{
    return (compression)(settings[0] % 16);
}

static int damaged_bytes(const uint8_t *settings)
{
    return settings[0] >> 6;
}

/* Legacy lz4 has no checksum, and a skippable frame or gzip header may grow to cover a part. */
static bool reveals_its_damage(const uint8_t *settings)
{
    compression kind = kind_of(settings);
    return damaged_bytes(settings) <= 1 && kind < COMPRESSION_COUNT &&
           kind != COMPRESS_LZ4_LEGACY && kind != COMPRESS_PZSTD && kind != COMPRESS_GZIP_MEMBERS;
}

/* Few random inputs get past a magic and a checksum, so most are compressed and then damaged. */
static rs_space make_file(const uint8_t *settings, rs_bytes input, random_source *random)
{
    rs_space file = {0};
    compression kind = kind_of(settings);
    if (kind >= COMPRESSION_COUNT) {
        append_bytes(&file, input.data, input.size);
        return file;
    }
    file = compress_as(kind, input, 64 + 8 * (size_t)settings[1]);
    for (int flips = damaged_bytes(settings); flips > 0; flips--) {
        file.data[random_below(random, file.size)] ^= (uint8_t)random_next(random);
    }
    return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < SETTING_BYTES || size > MOST_FILE_BYTES) {
        return 0;
    }
    random_source random = {(uint64_t)data[2] << 8 | data[3]};
    rs_bytes input = {data + SETTING_BYTES, size - SETTING_BYTES};
    rs_space file = make_file(data, input, &random);
    rs_fault fault;
    check(rs_codec_sniff(bytes_in(file), true, &fault) != RS_SNIFF_UNDECIDED);

    unpack_plan plan = {.piece_bytes = SIZE_MAX, .max_window_bytes = RS_MIB};
    unpacked whole = unpack(bytes_in(file), plan);
    plan.seed = random_next(&random);
    plan.most_in_bytes = 1 + data[2];
    plan.most_out_bytes = 1 + data[3] + whole.text.size / 64;
    plan.piece_bytes = data[1];
    unpacked cut = unpack(bytes_in(file), plan);
    check(unpacked_alike(&whole, &cut));
    compare_with_libraries(bytes_in(file), &whole);
    if (whole.fault.status == 0 && reveals_its_damage(data)) {
        check(rs_bytes_equal(bytes_in(whole.text), input));
    }

    free(cut.text.data);
    free(whole.text.data);
    free(file.data);
    return 0;
}
