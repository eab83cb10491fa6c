/* The indexer of the lines format. */
#ifndef RS_FORMAT_LINES_H
#define RS_FORMAT_LINES_H

#include "format/grammar.h"

#define RS_LINE_COLUMN "line"

RS_DECLARE_KERNEL(rs_index_function, rs_lines_index);

#endif
