/* A user's own symbols, which the library also has inside. */
const int rs_fail = 1;
const int rs_codec_zstd = 2;
