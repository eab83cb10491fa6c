#include "column/misfit.h"

#include <stdio.h>

#include "column/unquote.h"
#include "core/text.h"

/* A reason reads: VALUE, problem, the column's type, then "; use ", option and --type. */
typedef struct wording {
    const char *problem;
    const char *option; /* a cure to try before --type */
    const char *better_type;
    bool is_cured_by_inference;
} wording;

static const wording wordings[] = {
    [RS_MISFIT_SPELLING] = {"is not", "", "text", true},
    [RS_MISFIT_RANGE] = {"is out of range for", "", "text", true},
    [RS_MISFIT_PRECISION] = {"has too many digits after the point for", "", "text", true},
    [RS_MISFIT_CODE] = {"would lose its leading zero or plus as", "", "text", true},
    [RS_MISFIT_WIDE_INTEGER] = {"is too large an integer for", "", "text", true},
    [RS_MISFIT_FRACTION] = {"is not", "", "float64", true},
    [RS_MISFIT_DECIMAL_MARK] = {"is not spelled as the column spells", "--decimal point|comma or ",
                                "text", true},
    [RS_MISFIT_DATE_ORDER] = {"needs another order of day and month to be",
                              "--date-order dmy|mdy or ", "text", true},
    [RS_MISFIT_HAS_TIME] = {"has a time, unlike", "", "timestamp", true},
    [RS_MISFIT_HAS_OFFSET] = {"has an offset from UTC, unlike", "", "'timestamp(us,utc)'", true},
    [RS_MISFIT_LACKS_OFFSET] = {"has no offset from UTC, unlike", "", "text", true},
    [RS_MISFIT_JSON_KIND] = {"is not", "", "json", true},
    [RS_MISFIT_ENCODING] = {"is not UTF-8, so it is not", "--encoding windows-1252 or ", "binary",
                            false},
};

static const char *article_for(rs_kind kind)
{
    if (rs_kind_is_text(kind)) {
        return "";
    }
    return kind >= RS_KIND_INT8 && kind <= RS_KIND_INT64 ? "an " : "a ";
}

void rs_misfit_describe(rs_misfit misfit, const rs_syntax *syntax, rs_bytes cell, rs_flaw *flaw)
{
    static const char *const json_kinds[] = {[RS_TOKEN_STRING] = "the string ",
                                             [RS_TOKEN_NUMBER] = "the number ",
                                             [RS_TOKEN_BOOL] = "the boolean ",
                                             [RS_TOKEN_NESTED] = "the nested value "};
    const rs_type *type = &misfit.source->type;
    const wording *words = &wordings[misfit.outcome];
    const char *quote = syntax->quoting == RS_QUOTING_JSON ? "" : "\"";
    if (syntax->quoting == RS_QUOTING_CSV) {
        bool is_quoted;
        cell = rs_csv_inside(syntax, cell, &is_quoted);
    }
    char value[80];
    char type_name[32];
    const char *expected = type->holds_numbers && misfit.outcome == RS_MISFIT_JSON_KIND
                               ? "a number"
                               : rs_type_name(type, type_name);
    rs_printable(flaw->column, sizeof flaw->column, misfit.source->name);
    snprintf(flaw->reason, sizeof flaw->reason, "%s%s%s%s %s %s%s; use %s--type %s=%s%s",
             misfit.outcome == RS_MISFIT_JSON_KIND ? json_kinds[rs_json_kind(cell)] : "", quote,
             rs_printable(value, sizeof value, cell), quote, words->problem,
             article_for(type->kind), expected, words->option, flaw->column, words->better_type,
             words->is_cured_by_inference && type->is_strict ? " or --infer all" : "");
}
