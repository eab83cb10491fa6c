/* Files to scan. Numbered rows are "id,twice,name" with consecutive ids, so any loss shows. */
#ifndef TESTS_API_INPUTS_H
#define TESTS_API_INPUTS_H

#include "ringscan/ringscan.h"
#include "support/compress.h"
#include "support/scratch_folder.h"

/* With a header. The caller frees data. */
rs_space numbered_rows(int64_t first_id, int64_t count);

/* A path that ends in .zst gets one frame, with a window of at most 2 MiB. Returns the text's size.
 */
int64_t put_rows(const char *path, int64_t first_id, int64_t count);

/* count rows from id 0, then the record "oops,0,x", then count more. */
void put_rows_with_misfit(const char *path, int64_t count);

/* One zstd frame of count copies of unit, with a window of 2^window_log bytes. */
void put_repeated(const char *path, rs_bytes unit, size_t count, int window_log);

/* A header and row_count rows of one digit in each of column_count columns. */
void put_wide(const char *path, size_t column_count, size_t row_count);

/* A folder of count hard links to the file. */
void put_links(const char *path, const char *folder, int count);

/* Makes a FIFO with rows from id 0 in it, and returns the descriptor that keeps it from ending. */
int put_idle_pipe(const char *path, int64_t count);

const int64_t *ids_of(const struct ArrowArray *batch);

/* Whether the batch is numbered rows from first_id on, in every column. */
bool has_rows_from(const struct ArrowArray *batch, int64_t first_id);

#endif
