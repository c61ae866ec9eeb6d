/* Steps on numbers: round, bin and parse_number. */
#include <math.h>

#include "base/number.h"
#include "base/number_format.h"
#include "base/text.h"
#include "base/type.h"
#include "base/value.h"
#include "recipes/prepare/text_steps.h"

#define DOUBLE_TYPE roux_type(ROUX_DOUBLE)
#define TEXT_TYPE roux_type(ROUX_TEXT)

/* round */

enum { WIDE_DECIMAL_DIGITS = 38 };
static const double all_whole = 1e15; /* from here on, a double has no digit to round away */

static int digits_of(const RouxStep *step)
{
    return (int)roux_options_integer(step->options, "digits", 0);
}

/* Half away from zero, by the digits that the double prints as: 1.005 is 1.01, though its binary
 * value is a little less. A quotient is the double nearest to the half-way point. */
static bool apply_round_double(const RouxOperation *operation, const RouxValue *operands,
                               G_GNUC_UNUSED GString *scratch, RouxValue *result,
                               G_GNUC_UNUSED RouxError **err)
{
    int digits = digits_of(operation->step);
    double up = pow(10, MAX(digits, 0)), down = pow(10, MAX(-digits, 0));
    double size = fabs(operands[0].f64), units = floor(size * up / down);
    units += size >= (units + 0.5) * down / up;
    double rounded = units * down / up;
    if (size < all_whole * down / up)
        *result = roux_value_double(operands[0].f64 < 0 ? 0 - rounded : rounded);
    return true;
}

static const char *compose_round_double(const RouxOperation *operation, RouxComposer *composer,
                                        const char *const *operands)
{
    int digits = digits_of(operation->step);
    const char *power = roux_compose_value(composer, roux_value_double(pow(10, ABS(digits))));
    const char *in = digits < 0 ? "/" : "*", *out = digits < 0 ? "*" : "/";
    const char *number = roux_compose_let(composer, operands[0]);
    const char *units = roux_compose(composer, "FLOOR(ABS(%s) %s %s)", number, in, power);
    const char *rounded = roux_compose(
        composer, "(%s + CASE WHEN ABS(%s) >= (%s + 0.5) %s %s THEN 1 ELSE 0 END) %s %s", units,
        number, units, out, power, out, power);
    return roux_compose(composer,
                        "CASE WHEN NOT ABS(%s) < 1e%d THEN %s WHEN %s < 0 THEN 0 - %s ELSE %s END",
                        number, ROUX_DOUBLE_DIGITS - digits, number, number, rounded, rounded);
}

/* To tens, hundreds and so on, by moving the point and back. */
static bool apply_round_exact(const RouxOperation *operation, const RouxValue *operands,
                              GString *scratch, RouxValue *result, G_GNUC_UNUSED RouxError **err)
{
    int digits = digits_of(operation->step);
    g_autoptr(GString) moved = g_string_new(NULL);
    roux_value_print(moved, &operands[0]);
    g_string_append_printf(moved, "e%d", digits);
    roux_decimal_print(scratch, moved->str, moved->len,
                       (RouxType){ROUX_DECIMAL, ROUX_MAX_DECIMAL_DIGITS, 0}, true);
    g_string_append_printf(scratch, "e%d", -digits);
    *result = roux_value_text(scratch->str, scratch->len);
    return true;
}

static const char *compose_round_exact(const RouxOperation *operation, RouxComposer *composer,
                                       const char *const *operands)
{
    const char *number =
        roux_compose_conversion(composer, operands[0], operation->operand_type, DOUBLE_TYPE);
    if (operation->operand_type.kind == ROUX_DECIMAL &&
        operation->operand_type.precision > ROUX_DOUBLE_DIGITS)
        return roux_compose_lack(composer);
    const char *rounded =
        roux_compose_let(composer, compose_round_double(operation, composer, &number));
    return roux_compose_conversion(composer, rounded, DOUBLE_TYPE, operation->field.type);
}

static RouxComputation rounding_of(const RouxField *field, long column, int digits)
{
    static const RouxOperator round_double = {apply_round_double, compose_round_double, false};
    static const RouxOperator round_exact = {apply_round_exact, compose_round_exact, false};
    RouxType type = field->type;
    if (type.kind != ROUX_INTEGER && type.kind != ROUX_DECIMAL)
        return (RouxComputation){NULL, DOUBLE_TYPE, &round_double, column, DOUBLE_TYPE};
    if (type.kind == ROUX_DECIMAL && field->inferred)
        type = (RouxType){ROUX_DECIMAL, WIDE_DECIMAL_DIGITS, (int16_t)MAX(digits, 0)};
    RouxType rounded = type;
    rounded.scale = (int16_t)CLAMP(digits, 0, type.scale);
    if (digits < 0)
        return (RouxComputation){NULL, rounded, &round_exact, column, type};
    return (RouxComputation){NULL, rounded, NULL, column, rounded};
}

static bool check_round(const RouxStep *step, RouxError **err)
{
    int64_t digits = roux_options_integer(step->options, "digits", 0);
    return (digits >= -ROUX_DOUBLE_DIGITS && digits <= ROUX_DOUBLE_DIGITS) ||
           roux_step_misused(step, err, "\"digits\" must be from -%d to %d", ROUX_DOUBLE_DIGITS,
                             ROUX_DOUBLE_DIGITS);
}

static bool project_round(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    int digits = digits_of(step);
    for (size_t i = 0; i < step->n_items; i++) {
        long column = roux_projection_operand(projection, roux_step_item(step, i), digits < 0, err);
        if (column < 0 ||
            !roux_projection_compute(
                projection,
                rounding_of(&projection->pipeline->schema->fields[column], column, digits), err))
            return false;
    }
    return true;
}

/* bin */

static size_t count_edges(const RouxStep *step)
{
    return json_array_size(json_object_get(step->options, "edges"));
}

static const json_t *edge_at(const RouxStep *step, size_t index)
{
    return json_array_get(json_object_get(step->options, "edges"), index);
}

static void print_edge(GString *out, const RouxStep *step, size_t index)
{
    RouxValue edge;
    roux_value_from_json(edge_at(step, index), &edge);
    roux_value_print(out, &edge);
}

/* Appends the label of the bin below edge `bin`, or above the last. False if there is none. */
static bool print_label(GString *out, const RouxStep *step, size_t bin)
{
    size_t n_edges = count_edges(step);
    size_t n_labels = json_array_size(json_object_get(step->options, "labels"));
    if (n_labels && n_labels < n_edges && (bin == 0 || bin == n_edges))
        return false;
    if (n_labels) {
        g_string_append(out,
                        roux_options_item(step->options, "labels", bin - (n_labels < n_edges)));
        return true;
    }
    if (bin > 0)
        print_edge(out, step, bin - 1);
    g_string_append(out, bin == 0 ? "under " : bin < n_edges ? " to under " : " and over");
    if (bin < n_edges)
        print_edge(out, step, bin);
    return true;
}

static bool apply_bin(const RouxOperation *operation, const RouxValue *operands, GString *scratch,
                      RouxValue *result, RouxError **err)
{
    const RouxStep *step = operation->step;
    size_t bin = 0;
    while (bin < count_edges(step) && operands[0].f64 >= json_number_value(edge_at(step, bin)))
        bin++;
    if (!isnan(operands[0].f64) && print_label(scratch, step, bin)) {
        *result = roux_value_text(scratch->str, scratch->len);
        return true;
    }
    roux_value_print(scratch, &operands[0]);
    roux_error_set(err, ROUX_ERROR_DATA, "%s is in no bin", scratch->str);
    return roux_error_hint(err,
                           "Add a label for what is below the edges and one for what is above.");
}

static const char *compose_bin(const RouxOperation *operation, RouxComposer *composer,
                               const char *const *operands)
{
    const RouxStep *step = operation->step;
    const char *number = roux_compose_let(composer, operands[0]);
    g_autoptr(GString) cases = g_string_new(NULL);
    for (size_t bin = 0; bin <= count_edges(step); bin++) {
        g_autoptr(GString) label = g_string_new(NULL);
        bool has_label = print_label(label, step, bin);
        /* Some databases put NaN above every number. */
        double edge = bin < count_edges(step) ? json_number_value(edge_at(step, bin)) : DBL_MAX / 2;
        g_string_append_printf(cases, " WHEN %s < %s THEN %s", number,
                               roux_compose_value(composer, roux_value_double(edge)),
                               has_label ? roux_compose_text(composer, label->str) : "NULL");
    }
    const char *label = roux_compose(composer, "CASE%s END", cases->str);
    roux_compose_require(composer, number, roux_compose(composer, "%s IS NOT NULL", label));
    return label;
}

static bool check_bin(const RouxStep *step, RouxError **err)
{
    size_t n_edges = count_edges(step);
    bool rising = n_edges > 0;
    for (size_t i = 0; rising && i < n_edges; i++)
        rising = json_is_number(edge_at(step, i)) &&
                 (i == 0 ||
                  json_number_value(edge_at(step, i - 1)) < json_number_value(edge_at(step, i)));
    if (!rising)
        return roux_step_misused(step, err, "\"edges\" must be numbers, each above the one before");
    const json_t *labels = json_object_get(step->options, "labels");
    size_t n_labels = json_array_size(labels);
    if (!labels || n_labels == n_edges + 1 || (n_labels && n_labels == n_edges - 1))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "there are %zu labels for %zu edges", n_labels, n_edges);
    return roux_error_hint(err,
                           "Give one more than there are edges or, if every value lies between "
                           "them, one fewer.");
}

static bool project_bin(G_GNUC_UNUSED const RouxStep *step, RouxProjection *projection,
                        RouxError **err)
{
    static const RouxOperator bin = {apply_bin, compose_bin, false};
    return roux_projection_compute_each(
        projection, (RouxComputation){NULL, TEXT_TYPE, &bin, 0, DOUBLE_TYPE}, err);
}

/* parse_number */

static bool read_format(const RouxStep *step, RouxNumberFormat *format, RouxError **err)
{
    return roux_number_format_make(roux_step_text(step, "decimal"),
                                   roux_step_text(step, "thousands"), format, err);
}

static bool read_type(const RouxStep *step, RouxType *type, RouxError **err)
{
    return roux_type_parse(roux_options_text(step->options, "type", "double"), type, err) &&
           (roux_kind_is_number(type->kind) ||
            roux_step_misused(step, err, "\"type\" must be integer, double or a decimal"));
}

static bool apply_parse(const RouxOperation *operation, const RouxValue *operands, GString *scratch,
                        RouxValue *result, RouxError **err)
{
    RouxValue text = roux_text_trim(operands[0]);
    if (text.text.length == 0 ||
        roux_number_format_parse(*(RouxNumberFormat *)operation->state, text.text.bytes,
                                 text.text.length, scratch)) {
        *result = roux_value_text(scratch->str, scratch->len);
        return true;
    }
    g_autofree char *shown = roux_excerpt(text.text.bytes, text.text.length);
    roux_error_set(err, ROUX_ERROR_DATA, "\"%s\" is not a number", shown);
    return roux_error_hint(err, "Check \"decimal\" and \"thousands\", take units out first with "
                                "step.replace, or set max_rejects to leave such rows out.");
}

static const char *replace_mark(RouxComposer *composer, const char *text, char from, char to)
{
    if (from == to)
        return text;
    return ROUX_CALL(composer, ROUX_FN_REPLACE, text,
                     roux_compose_text(composer, (char[]){from, 0}),
                     roux_compose_text(composer, (char[]){to, 0}));
}

static const char *compose_parse(const RouxOperation *operation, RouxComposer *composer,
                                 const char *const *operands)
{
    RouxNumberFormat format = *(RouxNumberFormat *)operation->state;
    const char *text = roux_compose_let(composer, roux_compose_trim(composer, operands[0]));
    /* The marks become these two, which must then not have been there already. */
    for (const char *mark = "._"; *mark; mark++) {
        if (*mark == format.decimal || *mark == format.thousands ||
            (*mark == '_' && !format.thousands))
            continue;
        const char *found = ROUX_CALL(composer, ROUX_FN_POSITION, text,
                                      roux_compose_text(composer, (char[]){*mark, 0}));
        roux_compose_require(composer, text, roux_compose(composer, "%s = 0", found));
    }
    if (format.thousands)
        text = replace_mark(composer, text, format.thousands, '_');
    text = replace_mark(composer, text, format.decimal, '.');
    if (format.thousands)
        text = ROUX_CALL(composer, ROUX_FN_UNGROUP, text);
    return roux_compose_conversion(composer, text, TEXT_TYPE, operation->field.type);
}

static bool check_parse(const RouxStep *step, RouxError **err)
{
    RouxNumberFormat format;
    RouxType type;
    return read_format(step, &format, err) && read_type(step, &type, err);
}

/* A file's own reading of 1,234 or 1.234 is the step's only if the point is its decimal mark. */
static bool needs_marks(const RouxStep *step, G_GNUC_UNUSED const char *column,
                        G_GNUC_UNUSED RouxKind kind)
{
    RouxNumberFormat format;
    return read_format(step, &format, NULL) && format.decimal != '.';
}

static bool project_parse(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    static const RouxOperator parse = {apply_parse, compose_parse, false};
    RouxNumberFormat format;
    RouxType type;
    if (!read_format(step, &format, err) || !read_type(step, &type, err))
        return false;
    for (size_t i = 0; i < step->n_items; i++) {
        long column = roux_projection_operand(projection, roux_step_item(step, i), false, err);
        if (column < 0)
            return false;
        bool is_text = roux_projection_type(projection, column).kind == ROUX_TEXT;
        RouxComputation number = {NULL, type, is_text ? &parse : NULL, column,
                                  is_text ? TEXT_TYPE : type};
        RouxOperation *operation = roux_projection_compute(projection, number, err);
        if (!operation)
            return false;
        operation->state = g_memdup2(&format, sizeof format);
        operation->free_state = g_free;
    }
    return true;
}

static const RouxOptionSpec round_options[] = {
    {"digits", ROUX_OPTION_INTEGER, false}, {"as", ROUX_OPTION_TEXT, false}, {0}};
static const RouxOptionSpec bin_options[] = {
    {"edges", ROUX_OPTION_LIST, true},
    {"labels", ROUX_OPTION_TEXTS, false},
    {"as", ROUX_OPTION_TEXT, false},
    {0},
};
static const RouxOptionSpec parse_options[] = {
    {"decimal", ROUX_OPTION_TEXT, false},
    {"thousands", ROUX_OPTION_TEXT, false},
    {"type", ROUX_OPTION_TEXT, false},
    {"as", ROUX_OPTION_TEXT, false},
    {0},
};

const RouxStepType roux_number_steps[] = {
    {"round", "{ \"price\", digits = 2 }", ROUX_TAKES_SOME, round_options, check_round,
     .project = project_round},
    {"bin", "{ \"age\", edges = { 18, 65 }, as = \"age_group\" }", ROUX_TAKES_SOME, bin_options,
     check_bin, .project = project_bin},
    {"parse_number", "{ \"amount\", decimal = \",\", thousands = \".\" }", ROUX_TAKES_SOME,
     parse_options, check_parse, project_parse, .needs_spelling = needs_marks},
    {0},
};
