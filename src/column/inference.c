#include "column/inference.h"

#include <stdio.h>

#include "column/evidence.h"
#include "core/text.h"

struct rs_inference {
    const rs_column_options *options;
    rs_region *region;
    rs_schema columns;     /* only the names */
    rs_evidence *evidence; /* by column, with the capacity of the schema */
};

rs_inference *rs_inference_create(const rs_column_options *options, rs_region *region)
{
    rs_inference *inference = rs_region_take(region, sizeof *inference);
    if (inference) {
        *inference = (rs_inference){.options = options, .region = region};
    }
    return inference;
}

size_t rs_inference_column_count(const rs_inference *inference)
{
    return inference->columns.count;
}

static bool reserve(rs_inference *inference, size_t count)
{
    rs_schema grown = inference->columns;
    if (count <= grown.capacity) {
        return true;
    }
    if (!rs_schema_reserve(&grown, inference->region, count)) {
        return false;
    }
    rs_evidence *evidence = rs_region_take(inference->region, grown.capacity * sizeof *evidence);
    if (!evidence) {
        return false;
    }
    for (size_t i = 0; i < grown.count; i++) {
        evidence[i] = inference->evidence[i];
    }
    inference->columns = grown;
    inference->evidence = evidence;
    return true;
}

/* expected is how many columns there will be at least. */
static int add_column(rs_inference *inference, rs_bytes name, size_t expected, rs_fault *fault)
{
    size_t index = inference->columns.count;
    size_t most = inference->options->max_columns;
    if (index >= most || expected > most) {
        return rs_fail(fault, RINGSCAN_OVER_LIMIT,
                       "the input has more than %zu columns; raise --max-columns", most);
    }
    if (!reserve(inference, rs_max(index + 1, expected))) {
        return rs_schema_fail_memory(fault);
    }
    inference->evidence[index] = RS_NO_EVIDENCE;
    int status = rs_schema_add(&inference->columns, inference->region, name, (rs_type){0}, fault);
    return status == RINGSCAN_BAD_USAGE ? (fault->status = RINGSCAN_BAD_INPUT) : status;
}

int rs_inference_merge(rs_inference *inference, const rs_tally *tally, rs_fault *fault)
{
    size_t count = rs_tally_count(tally);
    for (size_t i = 0; i < count; i++) {
        rs_bytes name;
        const rs_evidence *evidence = rs_tally_at(tally, i, &name);
        size_t index = rs_schema_find(&inference->columns, name);
        if (index == RS_NOT_FOUND) {
            index = inference->columns.count;
            int status = add_column(inference, name, count, fault);
            if (status != 0) {
                return status;
            }
        }
        rs_evidence_merge(&inference->evidence[index], evidence);
    }
    return 0;
}

/* What the typed values of a column agree on. A type of text may still have a spelling. */
typedef struct reading {
    rs_type type;
    const char *doubt; /* what keeps the column text, with the cure; or NULL */
} reading;

static bool is_left_open(const rs_evidence *evidence, size_t locale, unsigned open, unsigned sure)
{
    return (evidence->signs[locale] & open) && !(evidence->signs[locale] & sure);
}

static bool is_mark_in_doubt(const rs_evidence *evidence, char given_mark)
{
    const unsigned either = RS_SIGN_OPEN_POINT | RS_SIGN_OPEN_COMMA;
    /* Without semicolons, 1.234 has a decimal point unless something speaks against that. */
    unsigned usual = evidence->fits & RS_FITS_POINT ? RS_SIGN_OPEN_COMMA : either;
    return !given_mark && (evidence->fits & RS_FITS_NUMBER) &&
           (is_left_open(evidence, RS_LOCALE_USUAL, usual, RS_SIGN_SURE_MARK) ||
            is_left_open(evidence, RS_LOCALE_SEMICOLON, either, RS_SIGN_SURE_MARK));
}

static bool is_order_in_doubt(const rs_evidence *evidence)
{
    return is_left_open(evidence, RS_LOCALE_USUAL, RS_SIGN_OPEN_ORDER, RS_SIGN_SURE_ORDER) ||
           is_left_open(evidence, RS_LOCALE_SEMICOLON, RS_SIGN_OPEN_ORDER, RS_SIGN_SURE_ORDER);
}

static reading read_as_number(const rs_evidence *evidence, char given_mark)
{
    uint32_t saw = evidence->saw;
    bool has_comma = given_mark ? given_mark == ',' : !(evidence->fits & RS_FITS_POINT);
    if (!(evidence->fits & (has_comma ? RS_FITS_COMMA : RS_FITS_POINT))) {
        return (reading){.doubt = "its numbers have another decimal mark than --decimal names"};
    }
    if (is_mark_in_doubt(evidence, given_mark)) {
        return (reading){.doubt = "the mark in its numbers may stand before decimals or thousands; "
                                  "use --decimal point or --decimal comma"};
    }
    bool has_fraction = saw & (has_comma ? RS_SAW_COMMA_FRACTION : RS_SAW_POINT_FRACTION);
    rs_type type = {.has_thousands = saw & (has_comma ? RS_SAW_COMMA_GROUPS : RS_SAW_POINT_GROUPS)};
    if (has_comma || type.has_thousands) {
        type.decimal_mark = has_comma ? ',' : '.';
    }
    uint32_t obstacles =
        RS_SAW_NO_NUMBER_TYPE | (has_fraction ? RS_SAW_WIDE_INTEGER : RS_SAW_SPACED_GROUPS);
    if ((saw & RS_SAW_QUANTITY) && !(saw & obstacles)) {
        type.kind = has_fraction ? RS_KIND_FLOAT64 : RS_KIND_INT64;
    }
    return (reading){.type = type};
}

static reading read_as_moment(const rs_evidence *evidence, rs_date_order given_order)
{
    uint32_t saw = evidence->saw;
    rs_type type = {.date_order = given_order};
    if (evidence->fits != RS_FITS_MOMENT) {
        type.date_order =
            evidence->fits == RS_FITS_DAY_FIRST ? RS_ORDER_DAY_FIRST : RS_ORDER_MONTH_FIRST;
    }
    if (given_order != RS_ORDER_UNSET && given_order != type.date_order) {
        return (reading){.doubt = "its dates have another order than --date-order names"};
    }
    if (given_order == RS_ORDER_UNSET && is_order_in_doubt(evidence)) {
        return (reading){.doubt = "its dates may start with the day or the month; "
                                  "use --date-order dmy or --date-order mdy"};
    }
    if ((saw & RS_SAW_OFFSET) && (saw & RS_SAW_NO_OFFSET)) {
        return (reading){type, "only some of its times have an offset; to take the others as UTC, "
                               "give it the type timestamp(us,utc) with --type"};
    }
    if (!(saw & RS_SAW_TIME)) {
        type.kind = RS_KIND_DATE;
    } else if (!(saw & RS_SAW_BEYOND_NANO_RANGE) || !(saw & RS_SAW_NANO_VALUE)) {
        type.kind = RS_KIND_TIMESTAMP;
        type.scale = (saw & RS_SAW_NANO_DIGITS) && !(saw & RS_SAW_BEYOND_NANO_RANGE) ? 9 : 6;
        type.is_utc = saw & RS_SAW_OFFSET;
    }
    return (reading){.type = type};
}

static reading read_evidence(const rs_evidence *evidence, const rs_column_options *options)
{
    if (evidence->fits == 0 || evidence->fits == RS_FITS_ANY) {
        return (reading){.type.kind = RS_KIND_TEXT};
    }
    if (evidence->fits & RS_FITS_NUMBER) {
        return read_as_number(evidence, options->decimal_mark);
    }
    if (evidence->fits & RS_FITS_MOMENT) {
        return read_as_moment(evidence, options->date_order);
    }
    return (reading){.type.kind = RS_KIND_BOOL};
}

typedef struct listener {
    rs_notify *notify;
    void *context;
} listener;

static void explain_text(const listener *user, rs_bytes name, const rs_evidence *evidence,
                         const reading *found)
{
    if (!user->notify || (!found->doubt && found->type.kind == RS_KIND_TEXT)) {
        return;
    }
    char notice[512];
    char shown[96];
    size_t used =
        (size_t)snprintf(notice, sizeof notice,
                         "the column \"%s\" stays text: ", rs_printable(shown, sizeof shown, name));
    if (found->doubt) {
        snprintf(notice + used, sizeof notice - used, "%s", found->doubt);
    } else {
        char type_name[32];
        const char *word = evidence->stray[0] ? evidence->stray : evidence->null_word;
        rs_printable(shown, sizeof shown, rs_bytes_of(word));
        snprintf(notice + used, sizeof notice - used,
                 "it would be %s but for \"%s\"; if that means no value, use --null '%s'",
                 rs_type_name(&found->type, type_name), shown, shown);
    }
    user->notify(user->context, notice);
}

static void explain_mark(const listener *user, rs_bytes name)
{
    char notice[256];
    char shown[96];
    snprintf(notice, sizeof notice,
             "the column \"%s\" is read with a decimal point, though its mark may stand before "
             "thousands; use --decimal point or --decimal comma",
             rs_printable(shown, sizeof shown, name));
    if (user->notify) {
        user->notify(user->context, notice);
    }
}

static rs_type infer_type(const rs_column_options *options, const rs_evidence *evidence,
                          rs_bytes name, const listener *user)
{
    uint32_t saw = evidence->saw;
    uint32_t scalars = saw & (RS_SAW_JSON_STRING | RS_SAW_JSON_NUMBER | RS_SAW_JSON_BOOL);
    if (saw & RS_SAW_FORCED_BINARY) {
        return (rs_type){.kind = RS_KIND_BINARY};
    }
    if (options->all_text || (saw & RS_SAW_FORCED_TEXT)) {
        return (rs_type){.kind = RS_KIND_TEXT};
    }
    if ((saw & RS_SAW_JSON_NESTED) || (scalars & (scalars - 1))) {
        return (rs_type){.kind = RS_KIND_JSON, .is_strict = true};
    }
    reading found = read_evidence(evidence, options);
    if (found.type.kind != RS_KIND_TEXT && !evidence->null_word[0] && !evidence->stray[0]) {
        found.type.is_strict = true;
        return found.type;
    }
    explain_text(user, name, evidence, &found);
    /* Text from CSV takes in whatever the JSON files of the same scan have. */
    bool is_mixed = (saw & RS_SAW_UNTYPED) && (scalars & ~(uint32_t)RS_SAW_JSON_STRING);
    return (rs_type){.kind = RS_KIND_TEXT,
                     .is_strict = !is_mixed,
                     .holds_numbers = !is_mixed && scalars == RS_SAW_JSON_NUMBER};
}

/* --type says what a column is, and the input still says how it is spelled. */
static rs_type respell(rs_type type, const rs_type *spelling)
{
    if (type.kind >= RS_KIND_DATE) {
        type.date_order = spelling->date_order;
    } else if (type.kind > RS_KIND_BOOL) {
        type.decimal_mark = spelling->decimal_mark;
        type.has_thousands = spelling->has_thousands;
    }
    return type;
}

static rs_field conclude_field(const rs_inference *inference, size_t index, const listener *user)
{
    const rs_column_options *options = inference->options;
    rs_field field = (options->given ? options->given : &inference->columns)->fields[index];
    size_t override = rs_schema_find(&options->overrides, field.name);
    if (override != RS_NOT_FOUND) {
        rs_type spelling =
            options->given ? field.type : read_evidence(&inference->evidence[index], options).type;
        field.type = respell(options->overrides.fields[override].type, &spelling);
        if (!options->given && field.type.kind > RS_KIND_BOOL && field.type.kind < RS_KIND_DATE &&
            is_mark_in_doubt(&inference->evidence[index], options->decimal_mark)) {
            explain_mark(user, field.name);
        }
    } else if (!options->given) {
        const rs_evidence *evidence = &inference->evidence[index];
        field.type = infer_type(options, evidence, field.name, user);
        field.is_derived = evidence->saw & RS_SAW_DERIVED;
    } else if (options->all_text && field.type.kind != RS_KIND_BINARY) {
        field.type = (rs_type){.kind = RS_KIND_TEXT};
    }
    return field;
}

int rs_inference_conclude(const rs_inference *inference, rs_schema *schema, rs_region *region,
                          rs_notify *notify, void *context, rs_fault *fault)
{
    const rs_column_options *options = inference->options;
    const rs_schema *columns = options->given ? options->given : &inference->columns;
    for (size_t i = 0; columns->count > 0 && i < options->overrides.count; i++) {
        rs_bytes name = options->overrides.fields[i].name;
        if (rs_schema_find(columns, name) == RS_NOT_FOUND) {
            return rs_schema_fail_unknown(columns, "--type", name, fault);
        }
    }
    if (!rs_schema_reserve(schema, region, columns->count)) {
        return rs_schema_fail_memory(fault);
    }
    for (size_t i = 0; i < columns->count; i++) {
        bool is_read = options->selected.count == 0 ||
                       rs_schema_find(&options->mentioned, columns->fields[i].name) != RS_NOT_FOUND;
        rs_field field =
            conclude_field(inference, i, &(listener){is_read ? notify : NULL, context});
        field.name.data = (const uint8_t *)rs_region_copy(region, field.name);
        if (!field.name.data) {
            return rs_schema_fail_memory(fault);
        }
        rs_schema_append(schema, &field);
    }
    return 0;
}
