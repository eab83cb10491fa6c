/* Any bytes as CSV: the splitter and the indexer must agree with the reference parser. */
#include <stdio.h>
#include <stdlib.h>

#include "support/csv_check.h"

enum { DIALECT, FIELDS, STEP, ROWS, SETTINGS_BYTES };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size <= SETTINGS_BYTES) {
        return 0;
    }
    rs_dialect dialect = csv_dialect_from_bits(data[DIALECT], 1 + data[FIELDS] % 16U);
    rs_bytes text = {data + SETTINGS_BYTES, size - SETTINGS_BYTES};
    reference_csv expected = reference_csv_read(&dialect, text);
    random_source random = {data[STEP]};
    size_t step = 1 + data[STEP] * text.size / 255;
    for (rs_isa isa = 0; isa < RS_ISA_COUNT; isa++) {
        if (!rs_isa_is_usable(isa)) {
            continue;
        }
        csv_case input = {&dialect, isa, text, &expected, &random};
        const char *difference = csv_check_split(&input, step, step);
        if (!difference) {
            difference = csv_check_index(&input, 1 + (size_t)data[ROWS], 1 + data[FIELDS] / 16U);
        }
        if (difference) {
            fprintf(stderr, "%s differs from the reference: %s\n", rs_isa_name(isa), difference);
            abort();
        }
    }
    reference_csv_free(&expected);
    return 0;
}
