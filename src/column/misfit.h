/* The words for a value that does not suit its column. */
#ifndef RS_COLUMN_MISFIT_H
#define RS_COLUMN_MISFIT_H

#include "column/convert.h"

/* Fills the flaw's column and reason. */
void rs_misfit_describe(rs_misfit misfit, const rs_syntax *syntax, rs_bytes cell, rs_flaw *flaw);

#endif
