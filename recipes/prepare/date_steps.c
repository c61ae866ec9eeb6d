/* Steps on dates and times: parse_date, format_date and date_part. */
#include <string.h>

#include "base/calendar.h"
#include "base/date_format.h"
#include "base/suggest.h"
#include "base/text.h"
#include "base/value.h"
#include "recipes/prepare/text_steps.h"

#define TEXT_TYPE roux_type(ROUX_TEXT)
#define TIMESTAMP_TYPE roux_type(ROUX_TIMESTAMP)

enum { N_MONTHS = 12, DAYS_IN_WEEK = 7, DAYS_IN_LONG_MONTH = 31, A_MONDAY = 4 };

/* Where each directive's digits stand in YYYY-MM-DD HH:MM:SS. */
static const struct {
    char letter;
    int start, length;
} iso_fields[] = {{'Y', 1, 4}, {'m', 6, 2}, {'d', 9, 2}, {'H', 12, 2}, {'M', 15, 2}, {'S', 18, 2}};
enum { YEAR, MONTH, DAY, N_ISO_FIELDS = G_N_ELEMENTS(iso_fields) };

static int iso_field_of(char letter)
{
    for (int i = 0; i < N_ISO_FIELDS; i++)
        if (iso_fields[i].letter == letter)
            return i;
    return -1;
}

static const char *format_of(const RouxStep *step)
{
    return roux_step_text(step, "format");
}

/* The format with %F and %T written out. */
static char *spell_out(const char *format)
{
    GString *out = g_string_new(NULL);
    for (; *format; format++) {
        if (*format != '%')
            g_string_append_c(out, *format);
        else if (*++format == 'F')
            g_string_append(out, "%Y-%m-%d");
        else if (*format == 'T')
            g_string_append(out, "%H:%M:%S");
        else
            g_string_append_len(out, format - 1, 2);
    }
    return g_string_free(out, false);
}

/* What a directive prints for a day. */
static const char *compose_name(RouxComposer *composer, char letter, int64_t day,
                                bool in_lower_case)
{
    g_autoptr(GString) name = g_string_new(NULL);
    RouxValue date = roux_value_i64(ROUX_DATE, day);
    roux_date_format_print(name, (char[]){'%', letter, 0}, &date);
    return roux_compose_text(composer, (in_lower_case ? g_string_ascii_down(name) : name)->str);
}

/* Takes the text up to the next directive, or the percent sign of %%. */
static char *take_literal(const char **format)
{
    bool is_percent = g_str_has_prefix(*format, "%%");
    size_t length = is_percent ? 1 : strcspn(*format, "%");
    char *literal = g_strndup(*format, length);
    *format += length + is_percent;
    return literal;
}

static bool at_literal(const char *format)
{
    return format[0] != '%' || format[1] == '%';
}

/* parse_date */

static bool apply_parse(const RouxOperation *operation, const RouxValue *operands,
                        G_GNUC_UNUSED GString *scratch, RouxValue *result, RouxError **err)
{
    const char *format = format_of(operation->step);
    *result = roux_text_trim(operands[0]);
    const char *text = result->text.bytes;
    size_t length = result->text.length;
    if (length == 0 || roux_date_format_parse(format, text, length, result))
        return true;
    g_autofree char *shown = roux_excerpt(text, length);
    roux_error_set(err, ROUX_ERROR_DATA, "\"%s\" is not a date in the format %s", shown, format);
    return roux_error_hint(err, "Correct the format, or set max_rejects to leave such rows out.");
}

static const char *compose_month_number(RouxComposer *composer, const char *name)
{
    g_autoptr(GString) cases = g_string_new(NULL);
    for (int month = 0; month < N_MONTHS; month++)
        g_string_append_printf(cases, " WHEN %s THEN '%02d'",
                               compose_name(composer, 'b', month * DAYS_IN_LONG_MONTH, true),
                               month + 1);
    return roux_compose(composer, "CASE %s%s ELSE '00' END",
                        ROUX_CALL(composer, ROUX_FN_LOWER, name), cases->str);
}

/* Cuts one directive's part out of the text, at `*at`, into its place among `parts`. */
static void compose_field(RouxComposer *composer, char letter, const char *text, long *at,
                          const char **parts)
{
    int field = letter == 'y' ? YEAR : letter == 'b' ? MONTH : iso_field_of(letter);
    if (field < 0 || parts[field]) {
        roux_compose_lack(composer);
        return;
    }
    long length = letter == 'y' ? 2 : letter == 'b' ? 3 : iso_fields[field].length;
    const char *part = roux_compose_slice(composer, text, *at, length);
    if (letter == 'y')
        part =
            roux_compose(composer, "CASE WHEN %s < '69' THEN '20' ELSE '19' END || %s", part, part);
    parts[field] = letter == 'b' ? compose_month_number(composer, part) : part;
    *at += length;
}

/* In SQL, every part must be as wide as the format prints it. */
static const char *compose_parse(const RouxOperation *operation, RouxComposer *composer,
                                 const char *const *operands)
{
    g_autofree char *format = spell_out(format_of(operation->step));
    const char *text =
        roux_compose_unless_empty(composer, roux_compose_trim(composer, operands[0]), ROUX_TEXT);
    if (!strpbrk(format, "yMS" G_CSET_DIGITS)) /* those take no lone digit */
        text = ROUX_CALL(composer, ROUX_FN_PAD_DIGITS, text);
    text = roux_compose_let(composer, text);

    const char *parts[N_ISO_FIELDS] = {0};
    g_autoptr(GString) shape = g_string_new(NULL);
    long at = 1;
    for (const char *rest = format; *rest && !composer->lacking;) {
        if (!at_literal(rest)) {
            compose_field(composer, rest[1], text, &at, parts);
            rest += 2;
            continue;
        }
        g_autofree char *literal = take_literal(&rest);
        long length = g_utf8_strlen(literal, -1);
        const char *found = roux_compose_slice(composer, text, at, length);
        g_string_append_printf(shape, " AND %s = %s",
                               roux_compose_comparable(composer, found, ROUX_TEXT),
                               roux_compose_text(composer, literal));
        at += length;
    }
    roux_compose_require(composer, text,
                         roux_compose(composer, "%s = %ld%s",
                                      ROUX_CALL(composer, ROUX_FN_LENGTH, text), at - 1,
                                      shape->str));

    bool is_date = operation->field.type.kind == ROUX_DATE;
    g_autoptr(GString) iso = g_string_new(NULL);
    for (int i = 0; i < (is_date ? DAY + 1 : N_ISO_FIELDS); i++) {
        if (i > 0)
            g_string_append_printf(iso, " || '%c' || ", "-- ::"[i - 1]);
        g_string_append(iso, parts[i] ? parts[i] : i <= DAY ? "'01'" : "'00'");
    }
    return ROUX_CALL(composer, is_date ? ROUX_FN_TEXT_TO_DATE : ROUX_FN_TEXT_TO_TIMESTAMP,
                     roux_compose_let(composer, roux_compose(composer, "%s", iso->str)));
}

static bool check_format(const RouxStep *step, RouxError **err)
{
    return roux_date_format_check(format_of(step), err);
}

static bool check_parse(const RouxStep *step, RouxError **err)
{
    if (!check_format(step, err))
        return false;
    if (roux_date_format_has_year(format_of(step)))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "the format has no year");
    return roux_error_hint(err,
                           "Add %%Y; if the text has no year, add one first with step.concat.");
}

/* As a double, 2024.10 is January. */
static bool needs_digits(G_GNUC_UNUSED const RouxStep *step, G_GNUC_UNUSED const char *column,
                         RouxKind kind)
{
    return kind == ROUX_DOUBLE;
}

static bool project_parse(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    static const RouxOperator parse = {apply_parse, compose_parse, false};
    RouxType type = roux_type(roux_date_format_kind(format_of(step)));
    for (size_t i = 0; i < step->n_items; i++) {
        long column = roux_projection_operand(projection, roux_step_item(step, i), true, err);
        if (column < 0)
            return false;
        bool is_parsed = roux_kind_is_time(roux_projection_type(projection, column).kind);
        RouxComputation date = {NULL, type, is_parsed ? NULL : &parse, column,
                                is_parsed ? type : TEXT_TYPE};
        if (!roux_projection_compute(projection, date, err))
            return false;
    }
    return true;
}

/* format_date */

static bool apply_format(const RouxOperation *operation, const RouxValue *operands,
                         GString *scratch, RouxValue *result, G_GNUC_UNUSED RouxError **err)
{
    roux_date_format_print(scratch, format_of(operation->step), &operands[0]);
    *result = roux_value_text(scratch->str, scratch->len);
    return true;
}

static const char *compose_part(RouxComposer *composer, RouxFunction part, const char *time)
{
    return roux_compose_cast(composer, ROUX_CALL(composer, part, time), roux_type(ROUX_INTEGER));
}

static const char *compose_names(RouxComposer *composer, char letter, const char *time)
{
    bool of_month = letter == 'b' || letter == 'B';
    g_autoptr(GString) cases = g_string_new(NULL);
    for (int i = 0; i < (of_month ? N_MONTHS : DAYS_IN_WEEK); i++)
        g_string_append_printf(cases, " WHEN %d THEN %s", i + 1,
                               compose_name(composer, letter,
                                            of_month ? i * DAYS_IN_LONG_MONTH : A_MONDAY + i,
                                            false));
    return roux_compose(composer, "CASE %s%s END",
                        compose_part(composer, of_month ? ROUX_FN_MONTH : ROUX_FN_WEEKDAY, time),
                        cases->str);
}

static const char *compose_directive(RouxComposer *composer, const char **format, const char *time,
                                     const char *iso)
{
    bool padded = (*format)[1] != '-';
    *format += padded ? 2 : 3;
    char letter = (*format)[-1];
    int field = letter == 'e' ? DAY : iso_field_of(letter);
    if (strchr("bBaA", letter))
        return compose_names(composer, letter, time);
    if (letter == 'y' && padded)
        return roux_compose_slice(composer, iso, 3, 2);
    if (field < 0)
        return roux_compose_lack(composer);
    const char *digits =
        roux_compose_slice(composer, iso, iso_fields[field].start, iso_fields[field].length);
    if (padded && letter != 'e')
        return digits;
    return roux_compose_cast(composer, roux_compose_cast(composer, digits, roux_type(ROUX_INTEGER)),
                             TEXT_TYPE);
}

static const char *compose_format(const RouxOperation *operation, RouxComposer *composer,
                                  const char *const *operands)
{
    g_autofree char *format = spell_out(format_of(operation->step));
    const char *time = roux_compose_let(composer, operands[0]);
    const char *iso =
        roux_compose_let(composer, ROUX_CALL(composer, ROUX_FN_TIMESTAMP_TO_TEXT, time));
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *rest = format; *rest;) {
        g_autofree char *literal = at_literal(rest) ? take_literal(&rest) : NULL;
        g_string_append_printf(text, "%s%s", text->len ? " || " : "",
                               literal ? roux_compose_text(composer, literal)
                                       : compose_directive(composer, &rest, time, iso));
    }
    return roux_compose(composer, "CASE WHEN %s IS NOT NULL THEN %s END", time, text->str);
}

static bool project_format(G_GNUC_UNUSED const RouxStep *step, RouxProjection *projection,
                           RouxError **err)
{
    static const RouxOperator print = {apply_format, compose_format, false};
    return roux_projection_compute_each(
        projection, (RouxComputation){NULL, TEXT_TYPE, &print, 0, TIMESTAMP_TYPE}, err);
}

/* date_part */

/* In the order of their functions, from ROUX_FN_YEAR. */
static const char *const part_names[] = {"year",   "quarter", "month", "day",     "hour",
                                         "minute", "second",  "week",  "weekday", "day_of_year"};

static bool find_part(const RouxStep *step, size_t *part, RouxError **err)
{
    const char *name = roux_step_text(step, "part");
    for (size_t i = 0; i < G_N_ELEMENTS(part_names); i++) {
        *part = ROUX_FN_YEAR + i;
        if (g_str_equal(part_names[i], name))
            return true;
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "a date has no part \"%s\"", name);
    return roux_error_suggest(err, name, part_names, G_N_ELEMENTS(part_names));
}

static int64_t part_of(int64_t us, RouxFunction part)
{
    int64_t days = roux_date_of(us), seconds = (us - days * ROUX_US_PER_DAY) / ROUX_US_PER_SECOND;
    GDate date;
    g_date_clear(&date, 1);
    g_date_set_julian(&date, (guint32)(days - ROUX_MIN_DAY + 1));
    switch (part) {
    case ROUX_FN_YEAR:
        return g_date_get_year(&date);
    case ROUX_FN_QUARTER:
        return (g_date_get_month(&date) + 2) / 3;
    case ROUX_FN_MONTH:
        return g_date_get_month(&date);
    case ROUX_FN_DAY:
        return g_date_get_day(&date);
    case ROUX_FN_HOUR:
        return seconds / 3600;
    case ROUX_FN_MINUTE:
        return seconds / 60 % 60;
    case ROUX_FN_SECOND:
        return seconds % 60;
    case ROUX_FN_WEEK:
        return g_date_get_iso8601_week_of_year(&date);
    case ROUX_FN_WEEKDAY:
        return g_date_get_weekday(&date);
    default:
        return g_date_get_day_of_year(&date);
    }
}

static bool apply_date_part(const RouxOperation *operation, const RouxValue *operands,
                            G_GNUC_UNUSED GString *scratch, RouxValue *result,
                            G_GNUC_UNUSED RouxError **err)
{
    *result =
        roux_value_i64(ROUX_INTEGER, part_of(operands[0].i64, (RouxFunction)operation->variant));
    return true;
}

static const char *compose_date_part(const RouxOperation *operation, RouxComposer *composer,
                                     const char *const *operands)
{
    return compose_part(composer, (RouxFunction)operation->variant, operands[0]);
}

static bool check_date_part(const RouxStep *step, RouxError **err)
{
    size_t part;
    return find_part(step, &part, err);
}

static bool project_date_part(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    static const RouxOperator date_part = {apply_date_part, compose_date_part, false};
    long column = roux_projection_operand(projection, roux_step_item(step, 0), false, err);
    if (column < 0)
        return false;
    g_autofree char *name = g_strconcat(projection->pipeline->schema->fields[column].name, "_",
                                        roux_step_text(step, "part"), NULL);
    RouxComputation part = {roux_options_text(step->options, "as", name), roux_type(ROUX_INTEGER),
                            &date_part, column, TIMESTAMP_TYPE};
    RouxOperation *operation = roux_projection_compute(projection, part, err);
    return operation && find_part(step, &operation->variant, err);
}

static const RouxOptionSpec format_options[] = {
    {"format", ROUX_OPTION_TEXT, true}, {"as", ROUX_OPTION_TEXT, false}, {0}};
static const RouxOptionSpec part_options[] = {
    {"part", ROUX_OPTION_TEXT, true}, {"as", ROUX_OPTION_TEXT, false}, {0}};

const RouxStepType roux_date_steps[] = {
    {"parse_date", "{ \"paid\", format = \"%d/%m/%Y\" }", ROUX_TAKES_SOME, format_options,
     check_parse, project_parse, .needs_spelling = needs_digits},
    {"format_date", "{ \"paid\", format = \"%b %Y\", as = \"month\" }", ROUX_TAKES_SOME,
     format_options, check_format, .project = project_format},
    {"date_part", "{ \"paid\", part = \"year\" }", ROUX_TAKES_ONE, part_options, check_date_part,
     .project = project_date_part},
    {0},
};
