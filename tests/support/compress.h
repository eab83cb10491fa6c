/* Makes compressed files in memory, with the codecs' own libraries. */
#ifndef TESTS_SUPPORT_COMPRESS_H
#define TESTS_SUPPORT_COMPRESS_H

#include "core/base.h"

/* A part is a frame, block or member. Every kind has the checksums that its format allows. */
typedef enum compression {
    COMPRESS_ZSTD,            /* one frame of unstated size with a 128 KiB window; a block a part */
    COMPRESS_ZSTD_FRAMES,     /* a frame a part, each stating its size */
    COMPRESS_PZSTD,           /* the same, each after a skippable frame */
    COMPRESS_LZ4_LINKED,      /* one frame; block and content checksums */
    COMPRESS_LZ4_INDEPENDENT, /* one frame; content size and checksum */
    COMPRESS_LZ4_LEGACY,      /* no checksum and no end mark; needs a workspace of 8 MiB */
    COMPRESS_GZIP,            /* one member with a name; a deflate block a part */
    COMPRESS_GZIP_MEMBERS,
    COMPRESS_BGZF, /* parts of at most 65,280 bytes, then the empty member */
    COMPRESSION_COUNT
} compression;

const char *compression_name(compression kind);

/* Compresses plain in parts of part_bytes, which is not 0. The caller frees the result's data. */
rs_space compress_as(compression kind, rs_bytes plain, size_t part_bytes);

/* Adds to a buffer that is zeroed or from malloc. */
void append_bytes(rs_space *buffer, const void *data, size_t size);
void append_le32(rs_space *buffer, uint32_t value);

/* Adds a frame that zstd and lz4 both pass over. kind is from 0 to 15. */
void append_skippable(rs_space *buffer, unsigned kind, rs_bytes payload);

static inline rs_bytes bytes_in(rs_space buffer)
{
    return (rs_bytes){buffer.data, buffer.size};
}

#endif
