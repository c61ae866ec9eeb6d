/* Four lines of options: a type, the decimal mark, the thousands mark and a date format, of which
 * any may be empty. Each further line is a cell of one column of a file. */
#include <math.h>
#include <string.h>

#include "base/calendar.h"
#include "base/date_format.h"
#include "base/number.h"
#include "base/text.h"
#include "base/type.h"
#include "base/value.h"
#include "connectors/files/plan.h"
#include "fuzz/fuzz.h"

enum { MAX_CELLS = 12 };

static void assert_same(const RouxValue *a, const RouxValue *b)
{
    g_assert_cmpint(a->type.kind, ==, b->type.kind);
    g_assert_cmpint(roux_value_compare(a, b), ==, 0);
}

static void check_text_form(const RouxValue *value)
{
    g_autoptr(GString) text = g_string_new(NULL), scratch = g_string_new(NULL);
    roux_value_print(text, value);
    RouxValue printed = roux_value_text(text->str, text->len), back;
    g_assert_true(roux_value_cast(&printed, value->type, scratch, &back, NULL));
    assert_same(value, &back);
}

static void check_number_format(RouxNumberFormat format, const RouxValue *value)
{
    g_autoptr(GString) text = g_string_new(NULL), plain = g_string_new(NULL);
    roux_number_format_print(text, format, value);
    g_assert_true(roux_number_format_parse(format, text->str, text->len, plain));
    RouxValue printed = roux_value_text(plain->str, plain->len), back;
    g_assert_true(roux_value_cast(&printed, value->type, text, &back, NULL));
    assert_same(value, &back);
}

static void check_date_formats(const RouxValue *value)
{
    /* For each kind, one that leaves nothing out. */
    static const char *const formats[] = {[ROUX_DATE] = "%a %e %B %Y",
                                          [ROUX_TIMESTAMP] = "%Y%j %-I:%M:%S.%f %p",
                                          [ROUX_TIMESTAMPTZ] = "%A %F %T.%f%z"};
    g_autoptr(GString) text = g_string_new(NULL);
    RouxValue back;
    roux_date_format_print(text, formats[value->type.kind], value);
    g_assert_true(roux_date_format_parse(formats[value->type.kind], text->str, text->len, &back));
    assert_same(value, &back);
}

/* However it is printed, it reads back as itself. */
static void check_value(const RouxFileSettings *settings, const RouxValue *value)
{
    RouxKind kind = value->type.kind;
    check_text_form(value);
    if (roux_kind_is_time(kind))
        check_date_formats(value);
    if (roux_kind_is_number(kind) && (kind != ROUX_DOUBLE || isfinite(value->f64)))
        check_number_format(settings->number_format, value);
}

static void compare_with_glib(const char *text, size_t length)
{
    g_autofree char *terminated = g_strndup(text, length);
    int64_t integer = 0, glib_integer = 0;
    bool is_integer = roux_integer_parse(text, length, &integer);
    bool glib_takes_it = /* it would pass over a vertical tab */
        text[0] != '\v' &&
        g_ascii_string_to_signed(terminated, 10, INT64_MIN, INT64_MAX, &glib_integer, NULL);
    g_assert_cmpint(is_integer, ==, glib_takes_it);
    if (is_integer)
        g_assert_cmpint(integer, ==, glib_integer);
    double number = 0;
    if (roux_double_parse(text, length, &number) && !isnan(number))
        g_assert_cmpfloat(number, ==, g_ascii_strtod(terminated, NULL));
}

static void check_casts(const RouxFileSettings *settings, RouxType declared, const char *text,
                        size_t length)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    RouxValue cell = roux_value_text(text, length), value;
    for (RouxKind kind = 0; kind <= ROUX_BLOB; kind++) {
        RouxType type = kind == declared.kind  ? declared
                        : kind == ROUX_DECIMAL ? roux_type_decimal_for(20, 6)
                                               : roux_type(kind);
        if (kind != ROUX_TEXT && roux_value_cast(&cell, type, scratch, &value, NULL))
            check_value(settings, &value);
    }
    if (settings->date_format &&
        roux_date_format_parse(settings->date_format, text, length, &value)) {
        g_assert_cmpint(value.type.kind, >=, roux_date_format_kind(settings->date_format));
        check_value(settings, &value);
        roux_date_format_print(g_string_truncate(scratch, 0), settings->date_format, &value);
    }
}

/* False if the cells can be read in two ways. */
static bool find_reading(RouxSpellings *spellings, const RouxSchema *declared, GBytes *const *cells,
                         size_t n, bool backwards, RouxReading *reading)
{
    g_autoptr(RouxSurvey) survey = roux_survey_new(declared);
    g_autoptr(RouxFile) file = roux_file_new(NULL, "cells.csv");
    long column = roux_survey_add(survey, "c", "c", NULL);
    survey->columns[column].is_wanted = true;
    RouxRecord record = {0};
    for (size_t i = 0; i < n; i++) {
        GBytes *cell = cells[backwards ? n - 1 - i : i];
        roux_record_reset(&record);
        roux_record_add(&record, 0, g_bytes_get_data(cell, NULL), g_bytes_get_size(cell));
        roux_survey_observe(survey, spellings, file, &record);
    }
    roux_record_clear(&record);
    roux_survey_complete(survey);
    RouxError *error = NULL;
    g_autoptr(RouxPlan) plan = roux_plan_new(survey, spellings, NULL, &error);
    if (!plan)
        return fuzz_refused(&error);
    *reading = plan->columns[column].reading;
    return true;
}

/* The order of the cells does not change the type, and an inferred type fits them all. */
static void check_column(const RouxFileSettings *settings, const RouxSchema *declared,
                         GBytes *const *cells, size_t n)
{
    RouxSpellings spellings;
    roux_spellings_init(&spellings, settings);
    RouxReading reading = {.type = roux_type(ROUX_TEXT)}, other = reading;
    g_assert_cmpint(find_reading(&spellings, declared, cells, n, false, &reading), ==,
                    find_reading(&spellings, declared, cells, n, true, &other));
    g_assert_true(roux_type_equal(reading.type, other.type));
    for (size_t i = 0; i < n && reading.type.kind != ROUX_TEXT; i++) {
        RouxValue value;
        if (!roux_spellings_read(&spellings, &reading, g_bytes_get_data(cells[i], NULL),
                                 g_bytes_get_size(cells[i]), &value))
            g_assert_true(reading.is_declared);
        else if (!value.is_null)
            check_value(settings, &value);
    }
    roux_spellings_clear(&spellings);
}

static RouxFileSettings *take_settings(FuzzInput *input, RouxError **err)
{
    static const char *const names[] = {"decimal", "thousands", "date_format"};
    g_autoptr(json_t) options = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *text = fuzz_take_line(input);
        if (*text)
            json_object_set_new(options, names[i], json_string(text));
    }
    return roux_file_settings_new(options, "cells.csv", err);
}

bool fuzz_values(FuzzInput input)
{
    RouxError *error = NULL;
    g_autofree char *type_name = fuzz_take_line(&input);
    RouxType type = roux_type(ROUX_TEXT);
    g_autoptr(RouxSchema) declared = roux_schema_new();
    if (*type_name && !roux_type_parse(type_name, &type, &error))
        return fuzz_refused(&error);
    if (*type_name)
        roux_schema_add(declared, "c", type);
    g_autoptr(RouxFileSettings) settings = take_settings(&input, &error);
    if (!settings)
        return fuzz_refused(&error);

    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    while (input.length > 0 && cells->len < MAX_CELLS) {
        g_autofree char *line = fuzz_take_line(&input);
        if (!*line)
            continue;
        size_t length = strlen(line);
        g_autoptr(GBytes) cell = g_bytes_new(line, length); /* cells have no terminator */
        compare_with_glib(g_bytes_get_data(cell, NULL), length);
        check_casts(settings, type, g_bytes_get_data(cell, NULL), length);
        if (roux_is_utf8(line, length))
            g_ptr_array_add(cells, g_steal_pointer(&cell));
    }
    check_column(settings, declared, (GBytes *const *)cells->pdata, cells->len);
    return true;
}
