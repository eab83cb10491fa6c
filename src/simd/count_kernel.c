#include "simd/count.h"

#include "simd/vector.h"

size_t RS_KERNEL(rs_byte_count)(rs_bytes text, uint8_t byte)
{
    size_t count = 0;
    size_t offset = 0;
    for (; offset + RS_BLOCK_BYTES <= text.size; offset += RS_BLOCK_BYTES) {
        count += rs_count_bits(rs_block_equal(rs_block_load(text.data + offset), byte));
    }
    for (; offset < text.size; offset++) {
        count += text.data[offset] == byte;
    }
    return count;
}
