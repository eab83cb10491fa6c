#include "codec/method.h"

int rs_fail_truncated(rs_fault *fault, const rs_codec *codec, uint64_t offset)
{
    return rs_fail_at(fault, RINGSCAN_BAD_INPUT, (int64_t)offset,
                      "the %s data is truncated; let its writer finish, or copy the file again",
                      codec ? codec->name : "compressed");
}

int rs_fail_corrupt(rs_fault *fault, const rs_codec *codec, uint64_t offset, const char *cause)
{
    return rs_fail_at(fault, RINGSCAN_BAD_INPUT, (int64_t)offset,
                      "the %s data is corrupt: %s; get an undamaged copy of the file",
                      codec ? codec->name : "compressed", cause);
}

int rs_fail_dictionary(rs_fault *fault, const rs_codec *codec, uint64_t offset, uint32_t id)
{
    return rs_fail_at(fault, RINGSCAN_BAD_INPUT, (int64_t)offset,
                      "the %s frame needs dictionary %u, and dictionaries are not supported; "
                      "decompress it first with %s -d -D DICTIONARY",
                      codec->name, id, codec->name);
}
