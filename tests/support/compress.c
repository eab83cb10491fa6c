#include "support/compress.h"

#define ZLIB_CONST
#include <lz4.h>
#include <lz4frame.h>
#include <malloc.h>
#include <zlib.h>
#include <zstd.h>

#include "support/testing.h"

enum { BGZF_PART_BYTES = 65280, LEGACY_PART_BYTES = 8 << 20 };

typedef struct job {
    compression kind;
    rs_bytes rest;
    size_t part_bytes;
    rs_space scratch; /* holds any one compressed part */
    rs_space file;
} job;

void append_bytes(rs_space *buffer, const void *data, size_t size)
{
    if (!buffer->data || malloc_usable_size(buffer->data) < buffer->size + size) {
        buffer->data = realloc(buffer->data, 2 * (buffer->size + size) + 1);
        require(buffer->data);
    }
    if (size > 0) {
        memcpy(buffer->data + buffer->size, data, size);
        buffer->size += size;
    }
}

void append_le32(rs_space *buffer, uint32_t value)
{
    uint8_t bytes[] = {(uint8_t)value, (uint8_t)(value >> 8), (uint8_t)(value >> 16),
                       (uint8_t)(value >> 24)};
    append_bytes(buffer, bytes, sizeof bytes);
}

void append_skippable(rs_space *buffer, unsigned kind, rs_bytes payload)
{
    append_le32(buffer, 0x184D2A50 + kind);
    append_le32(buffer, (uint32_t)payload.size);
    append_bytes(buffer, payload.data, payload.size);
}

static rs_bytes next_part(job *work, size_t most)
{
    rs_bytes part = {work->rest.data, rs_min(work->rest.size, rs_min(work->part_bytes, most))};
    work->rest = (rs_bytes){part.data + part.size, work->rest.size - part.size};
    return part;
}

static void make_zstd(job *work)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    require(context);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, 17);
    do {
        rs_bytes part = next_part(work, SIZE_MAX);
        ZSTD_inBuffer in = {part.data, part.size, 0};
        ZSTD_outBuffer out = {work->scratch.data, work->scratch.size, 0};
        if (work->kind == COMPRESS_ZSTD) {
            require(ZSTD_compressStream2(context, &out, &in, ZSTD_e_flush) == 0);
        }
        if (work->kind != COMPRESS_ZSTD || work->rest.size == 0) {
            require(ZSTD_compressStream2(context, &out, &in, ZSTD_e_end) == 0);
        }
        if (work->kind == COMPRESS_PZSTD) {
            append_le32(&work->file, 0x184D2A50);
            append_le32(&work->file, 4);
            append_le32(&work->file, (uint32_t)out.pos);
        }
        append_bytes(&work->file, out.dst, out.pos);
    } while (work->rest.size > 0);
    ZSTD_freeCCtx(context);
}

static void append_lz4_result(job *work, size_t result)
{
    require(!LZ4F_isError(result));
    append_bytes(&work->file, work->scratch.data, result);
}

static void make_lz4(job *work)
{
    bool linked = work->kind == COMPRESS_LZ4_LINKED;
    LZ4F_preferences_t settings = {.autoFlush = 1};
    LZ4F_frameInfo_t *frame = &settings.frameInfo;
    frame->blockSizeID = LZ4F_max64KB;
    for (size_t most = 64 * RS_KIB; most < rs_min(work->part_bytes, 4 * RS_MIB); most *= 4) {
        frame->blockSizeID++;
    }
    frame->blockMode = linked ? LZ4F_blockLinked : LZ4F_blockIndependent;
    frame->blockChecksumFlag = linked ? LZ4F_blockChecksumEnabled : LZ4F_noBlockChecksum;
    frame->contentChecksumFlag = LZ4F_contentChecksumEnabled;
    frame->contentSize = linked ? 0 : work->rest.size;

    LZ4F_cctx *context = NULL;
    require(!LZ4F_isError(LZ4F_createCompressionContext(&context, LZ4F_VERSION)));
    rs_space out = work->scratch;
    append_lz4_result(work, LZ4F_compressBegin(context, out.data, out.size, &settings));
    while (work->rest.size > 0) {
        rs_bytes part = next_part(work, SIZE_MAX);
        append_lz4_result(
            work, LZ4F_compressUpdate(context, out.data, out.size, part.data, part.size, NULL));
    }
    append_lz4_result(work, LZ4F_compressEnd(context, out.data, out.size, NULL));
    LZ4F_freeCompressionContext(context);
}

static void make_lz4_legacy(job *work)
{
    append_le32(&work->file, 0x184C2102);
    while (work->rest.size > 0) {
        rs_bytes part = next_part(work, LEGACY_PART_BYTES);
        int size = LZ4_compress_default((const char *)part.data, (char *)work->scratch.data,
                                        (int)part.size, (int)work->scratch.size);
        require(size > 0);
        append_le32(&work->file, (uint32_t)size);
        append_bytes(&work->file, work->scratch.data, (size_t)size);
    }
}

static size_t deflate_part(job *work, z_stream *stream, rs_bytes part, int flush)
{
    stream->next_in = part.data;
    stream->avail_in = (uInt)part.size;
    stream->next_out = work->scratch.data;
    stream->avail_out = (uInt)work->scratch.size;
    require(deflate(stream, flush) == (flush == Z_FINISH ? Z_STREAM_END : Z_OK));
    return work->scratch.size - stream->avail_out;
}

static void make_gzip(job *work)
{
    z_stream stream = {0};
    require(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY) == Z_OK);
    uint8_t name[] = "rows.csv";
    gz_header header = {.name = name};
    require(deflateSetHeader(&stream, &header) == Z_OK);
    do {
        rs_bytes part = next_part(work, SIZE_MAX);
        bool ends = work->kind == COMPRESS_GZIP_MEMBERS || work->rest.size == 0;
        size_t size = deflate_part(work, &stream, part, ends ? Z_FINISH : Z_SYNC_FLUSH);
        append_bytes(&work->file, work->scratch.data, size);
        if (ends) {
            require(deflateReset(&stream) == Z_OK);
        }
    } while (work->rest.size > 0);
    deflateEnd(&stream);
}

static void make_bgzf(job *work)
{
    z_stream stream = {0};
    require(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY) == Z_OK);
    uint8_t extra[] = {'B', 'C', 2, 0, 0, 0};
    gz_header header = {.extra = extra, .extra_len = sizeof extra, .os = 255};
    rs_bytes part;
    do {
        part = next_part(work, BGZF_PART_BYTES);
        require(deflateReset(&stream) == Z_OK && deflateSetHeader(&stream, &header) == Z_OK);
        size_t size = deflate_part(work, &stream, part, Z_FINISH);
        work->scratch.data[16] = (uint8_t)(size - 1);
        work->scratch.data[17] = (uint8_t)((size - 1) >> 8);
        append_bytes(&work->file, work->scratch.data, size);
    } while (part.size > 0);
    deflateEnd(&stream);
}

static const struct {
    const char *name;
    void (*make)(job *work);
} makers[COMPRESSION_COUNT] = {
    [COMPRESS_ZSTD] = {"zstd", make_zstd},
    [COMPRESS_ZSTD_FRAMES] = {"zstd frames", make_zstd},
    [COMPRESS_PZSTD] = {"pzstd", make_zstd},
    [COMPRESS_LZ4_LINKED] = {"linked lz4", make_lz4},
    [COMPRESS_LZ4_INDEPENDENT] = {"independent lz4", make_lz4},
    [COMPRESS_LZ4_LEGACY] = {"legacy lz4", make_lz4_legacy},
    [COMPRESS_GZIP] = {"gzip", make_gzip},
    [COMPRESS_GZIP_MEMBERS] = {"gzip members", make_gzip},
    [COMPRESS_BGZF] = {"BGZF", make_bgzf},
};

const char *compression_name(compression kind)
{
    return makers[kind].name;
}

rs_space compress_as(compression kind, rs_bytes plain, size_t part_bytes)
{
    size_t largest = rs_min(plain.size, part_bytes);
    job work = {.kind = kind, .rest = plain, .part_bytes = part_bytes};
    if (plain.size == 0) {
        work.rest.data = (const uint8_t *)"";
    }
    work.scratch.size = largest + largest / 4 + RS_KIB;
    work.scratch.data = malloc(work.scratch.size);
    require(work.scratch.data);
    makers[kind].make(&work);
    free(work.scratch.data);
    return work.file;
}
