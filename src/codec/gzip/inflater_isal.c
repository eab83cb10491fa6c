#include "codec/gzip/inflater.h"

#if RS_HAS_ISAL

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

struct rs_inflater {
    struct inflate_state state;
    rs_inflate_result result;
    rs_bytes pending; /* decoded before a fault, and still in the state */
};

size_t rs_inflater_bytes(void)
{
    return sizeof(rs_inflater);
}

bool rs_inflater_start(rs_inflater *inflater)
{
    isal_inflate_init(&inflater->state);
    /* ISA-L's own header reader fails on headers that are split across calls. */
    inflater->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
    inflater->result = RS_INFLATE_MORE;
    inflater->pending = (rs_bytes){0};
    /* With zeros before the member no match is too far, which leaves that to the checksum. */
    static const uint8_t zeros[ISAL_DEF_HIST_SIZE];
    return isal_inflate_set_dict(&inflater->state, (uint8_t *)zeros, sizeof zeros) == COMP_OK;
}

/*
 * ISA-L may count a match whose distance is invalid as written, which would hand out stale memory.
 * It does not say how long the match was, so the longest is taken off the end.
 */
static void withdraw_last_match(rs_bytes *pending, size_t *written)
{
    size_t from_pending = rs_min(pending->size, ISAL_DEF_MAX_MATCH);
    pending->size -= from_pending;
    *written -= rs_min(*written, ISAL_DEF_MAX_MATCH - from_pending);
}

static void inflate_some(rs_inflater *inflater, rs_cursor *in, rs_space *out)
{
    struct inflate_state *state = &inflater->state;
    size_t offered = rs_min(in->size, RS_INFLATE_MAX_BYTES);
    state->next_in = (uint8_t *)in->data;
    state->avail_in = (uint32_t)offered;
    state->next_out = out->data;
    state->avail_out = (uint32_t)rs_min(out->size, RS_INFLATE_MAX_BYTES);
    int status = isal_inflate(state);
    /* After a failure, avail_in and avail_out are off by the decoder's safety margins. */
    size_t written = (size_t)(state->next_out - out->data);

    if (status == ISAL_INCORRECT_CHECKSUM) {
        inflater->result = RS_INFLATE_BAD_CHECKSUM;
    } else if (status < 0) {
        inflater->result = RS_INFLATE_BAD_DATA;
        inflater->pending = (rs_bytes){state->tmp_out_buffer + state->tmp_out_processed,
                                       (size_t)(state->tmp_out_valid - state->tmp_out_processed)};
        if (status != ISAL_INVALID_BLOCK) {
            withdraw_last_match(&inflater->pending, &written);
        }
    } else if (state->block_state == ISAL_BLOCK_FINISH) {
        inflater->result = RS_INFLATE_END;
    }
    rs_cursor_advance(in, status < 0 ? 0 : offered - state->avail_in);
    rs_space_advance(out, written);
}

rs_inflate_result rs_inflater_run(rs_inflater *inflater, rs_cursor *in, rs_space *out)
{
    if (inflater->result == RS_INFLATE_MORE) {
        inflate_some(inflater, in, out);
    }
    rs_drain(&inflater->pending, out);
    return inflater->pending.size > 0 ? RS_INFLATE_MORE : inflater->result;
}

uint32_t rs_crc32(uint32_t crc, rs_bytes bytes)
{
    return crc32_gzip_refl(crc, bytes.data, bytes.size);
}

#endif
