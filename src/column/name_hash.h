/* The hash by which columns are found. */
#ifndef RS_COLUMN_NAME_HASH_H
#define RS_COLUMN_NAME_HASH_H

#include "core/base.h"

/* FNV-1a, folded so that the low bits depend on every byte. */
static inline uint32_t rs_name_hash(rs_bytes name)
{
    uint64_t hash = 0xCBF29CE484222325U;
    for (size_t i = 0; i < name.size; i++) {
        hash = (hash ^ name.data[i]) * 0x100000001B3U;
    }
    return (uint32_t)(hash ^ hash >> 32);
}

#endif
