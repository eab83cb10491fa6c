/* A finished measurement, for people and for programs. */
#ifndef SCAN_BENCH_REPORT_H
#define SCAN_BENCH_REPORT_H

#include "measure.h"
#include "output.h"

void put_report(output *out, const request *asked, const measurement *result);

/* The members of a JSON object, without its braces. */
void put_report_members(output *out, const request *asked, const measurement *result);

#endif
