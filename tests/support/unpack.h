/* Drives walker, decoders and verifier over a file in memory, as a scan does. */
#ifndef TESTS_SUPPORT_UNPACK_H
#define TESTS_SUPPORT_UNPACK_H

#include "codec/codec.h"

/* Zeroed: nothing is cut, every frame or block is a piece, and windows may have 128 MiB. */
typedef struct unpack_plan {
    uint64_t seed;
    size_t most_in_bytes; /* each input and output has a random size up to these */
    size_t most_out_bytes;
    size_t piece_bytes;
    size_t max_window_bytes;
} unpack_plan;

typedef struct unpacked {
    rs_space text; /* all that came before the fault; the caller frees its data */
    rs_fault fault;
    size_t pieces;
    size_t largest_workspace_bytes;
} unpacked;

/* Decodes the pieces in a random order, and checks the contract of codec.h at every call. */
unpacked unpack(rs_bytes file, unpack_plan plan);

/* Whether two runs gave the same text and the same fault. */
bool unpacked_alike(const unpacked *a, const unpacked *b);

#endif
