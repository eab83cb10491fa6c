/* Tells frames and containers by their first bytes. */
#ifndef RS_CODEC_MAGIC_H
#define RS_CODEC_MAGIC_H

#include "codec/codec.h"

typedef enum rs_magic {
    RS_MAGIC_UNKNOWN,
    RS_MAGIC_PARTIAL,  /* more bytes may complete one */
    RS_MAGIC_FRAME,    /* of *codec */
    RS_MAGIC_SKIPPABLE /* zstd and lz4 share these, so they tell no codec */
} rs_magic;

rs_magic rs_frame_magic(rs_bytes head, const rs_codec **codec);

#endif
