#include "codec/gzip/inflater.h"

#if !RS_HAS_ISAL

#define ZLIB_CONST
#include <zlib.h>

struct rs_inflater {
    z_stream stream;
    size_t used_bytes;
    /* zlib takes a 32 KiB window and 7 KiB of state; zlib-ng a little more of each. */
    alignas(64) uint8_t arena[64 << 10];
};

static void *take(void *context, uInt count, uInt size)
{
    rs_inflater *inflater = context;
    size_t bytes = rs_round_up((size_t)count * size, 64);
    if (bytes > sizeof inflater->arena - inflater->used_bytes) {
        return NULL;
    }
    inflater->used_bytes += bytes;
    return inflater->arena + inflater->used_bytes - bytes;
}

static void give_back(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

size_t rs_inflater_bytes(void)
{
    return sizeof(rs_inflater);
}

bool rs_inflater_start(rs_inflater *inflater)
{
    /* zlib checks a trailer only after it has read a header, so it gets the least one. */
    static const uint8_t header[10] = {0x1F, 0x8B, Z_DEFLATED};
    inflater->used_bytes = 0;
    inflater->stream = (z_stream){.zalloc = take, .zfree = give_back, .opaque = inflater};
    if (inflateInit2(&inflater->stream, 16 + MAX_WBITS) != Z_OK) {
        return false;
    }
    uint8_t unused;
    rs_cursor in = {header, sizeof header, 0};
    return rs_inflater_run(inflater, &in, &(rs_space){&unused, 1}) == RS_INFLATE_MORE;
}

rs_inflate_result rs_inflater_run(rs_inflater *inflater, rs_cursor *in, rs_space *out)
{
    z_stream *stream = &inflater->stream;
    size_t offered = rs_min(in->size, RS_INFLATE_MAX_BYTES);
    size_t room = rs_min(out->size, RS_INFLATE_MAX_BYTES);
    stream->next_in = in->data;
    stream->avail_in = (uInt)offered;
    stream->next_out = out->data;
    stream->avail_out = (uInt)room;
    int status = inflate(stream, Z_NO_FLUSH);
    rs_cursor_advance(in, offered - stream->avail_in);
    rs_space_advance(out, room - stream->avail_out);

    if (status == Z_OK || status == Z_BUF_ERROR) {
        return RS_INFLATE_MORE;
    }
    if (status == Z_STREAM_END) {
        return RS_INFLATE_END;
    }
    /* Only the message tells them apart: "incorrect data check" or "incorrect length check". */
    return stream->msg && strstr(stream->msg, " check") ? RS_INFLATE_BAD_CHECKSUM
                                                        : RS_INFLATE_BAD_DATA;
}

uint32_t rs_crc32(uint32_t crc, rs_bytes bytes)
{
    return (uint32_t)crc32_z(crc, bytes.data, bytes.size);
}

#endif
