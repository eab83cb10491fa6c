/* Inflates what follows a gzip header, and checks the trailer: with ISA-L, or else with zlib. */
#ifndef RS_CODEC_GZIP_INFLATER_H
#define RS_CODEC_GZIP_INFLATER_H

#include "codec/method.h"

typedef struct rs_inflater rs_inflater;

typedef enum rs_inflate_result {
    RS_INFLATE_MORE, /* it wants input or room */
    RS_INFLATE_END,  /* in stands just after the trailer */
    RS_INFLATE_BAD_DATA,
    RS_INFLATE_BAD_CHECKSUM
} rs_inflate_result;

/* Both libraries count in 32 bits, and ISA-L overruns buffers near that limit. */
#define RS_INFLATE_MAX_BYTES RS_GIB

size_t rs_inflater_bytes(void);

/* Starts a member, in memory that may hold anything. Fails only if the library is unusable. */
bool rs_inflater_start(rs_inflater *inflater);

/* Advances in and out. Any result but MORE comes after all of the output. */
rs_inflate_result rs_inflater_run(rs_inflater *inflater, rs_cursor *in, rs_space *out);

uint32_t rs_crc32(uint32_t crc, rs_bytes bytes);

#endif
