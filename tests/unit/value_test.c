/* Values as text, and the conversions between types. */
#include <math.h>
#include <string.h>

#include "../support/rows.h"
#include "base/calendar.h"
#include "base/number.h"
#include "base/type.h"
#include "base/value.h"

enum { SEED = 20260131, N_TRIES = 100000 };

static RouxValue convert(RouxValue value, const char *type_name, GString *scratch, RouxError **err)
{
    RouxType type;
    g_assert_true(roux_type_parse(type_name, &type, NULL));
    roux_value_cast(&value, type, scratch, &value, err);
    return value;
}

static void test_casts(void)
{
    static const struct {
        const char *from, *text, *to, *expected; /* NULL: refused */
    } cases[] = {
        {"text", "-9223372036854775808", "integer", "-9223372036854775808"},
        {"text", "9223372036854775808", "integer", NULL},
        {"text", "12abc", "integer", NULL},
        {"text", "", "integer", NULL},
        {"text", "1.20e2", "integer", "120"},
        {"double", "2.5", "integer", NULL},
        {"double", "NaN", "integer", NULL},
        {"double", "9223372036854775808", "integer", NULL},
        {"decimal(5,2)", "3", "integer", "3"},
        {"integer", "9007199254740993", "double", NULL},
        {"text", "1e999", "double", NULL},
        {"text", "-.31", "double", "-0.31"},
        {"text", "5E-3", "double", "0.005"},
        {"text", "1e22", "double", "1e+22"},
        {"integer", "2", "boolean", NULL},
        {"text", "TRUE", "boolean", "true"},
        {"text", "1.005", "decimal(5,2)", "1.01"},
        {"text", "-0.004", "decimal(5,2)", "0.00"},
        {"text", "-0.005", "decimal(2,2)", "-0.01"},
        {"text", "999.995", "decimal(5,2)", NULL},
        {"text", "99.995", "decimal(5,2)", "100.00"},
        {"text", "0e999", "decimal(5,0)", "0"},
        {"text", "1e999999999", "decimal(5,0)", NULL},
        {"double", "0.1", "decimal(30,20)", "0.10000000000000000000"},
        {"double", "Infinity", "decimal(5,2)", NULL},
        {"date", "2024-01-31", "decimal(9,0)", NULL},
        {"text", "2023-02-29", "date", NULL},
        {"timestamp", "2024-02-29 12:00", "date", NULL},
        {"timestamp", "1969-12-31T00:00:00", "date", "1969-12-31"},
        {"text", "1969-12-31 23:59:59.5", "timestamp", "1969-12-31 23:59:59.500000"},
        {"text", "2024-01-01 00:00:00.0000001", "timestamp", NULL},
        {"text", "2024-01-01T01:30+0530", "timestamptz", "2023-12-31 20:00:00+00:00"},
        {"text", "0001-01-01T00:00+01", "timestamptz", NULL},
        {"text", "\\x00Ff", "blob", "\\x00ff"},
        {"text", "hello", "blob", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) first = g_string_new(NULL);
        g_autoptr(GString) second = g_string_new(NULL);
        g_autoptr(GString) printed = g_string_new(NULL);
        RouxError *error = NULL;
        RouxValue value = roux_value_text(cases[i].text, strlen(cases[i].text));
        value = convert(value, cases[i].from, first, &error);
        assert_no_error(error);
        value = convert(value, cases[i].to, second, &error);
        roux_value_print(printed, &value);
        g_assert_cmpstr(error ? NULL : printed->str, ==, cases[i].expected);
        if (error)
            assert_error(&error, ROUX_ERROR_DATA, "does not fit the type");
    }
}

static void test_doubles_read_back(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < N_TRIES; i++) {
        double value = i % 2 ? ldexp(g_rand_double(random) - 0.5, g_rand_int_range(random, -99, 99))
                             : (int32_t)g_rand_int(random) / pow(10, i % 13);
        double parsed;
        roux_double_print(g_string_truncate(text, 0), value);
        g_assert_true(roux_double_parse(text->str, text->len, &parsed));
        g_assert_cmpfloat(parsed, ==, value);
        g_assert_cmpfloat(g_ascii_strtod(text->str, NULL), ==, value);
    }
}

static void test_calendar_agrees_with_glib(void)
{
    for (int64_t day = ROUX_MIN_DAY, again; day <= ROUX_MAX_DAY; day += 7) {
        GDate expected = {0};
        g_date_set_julian(&expected, (guint32)(day - ROUX_MIN_DAY + 1));
        RouxCivilDate date = roux_date_to_civil(day);
        g_assert_cmpint(date.year, ==, g_date_get_year(&expected));
        g_assert_cmpint(date.month, ==, g_date_get_month(&expected));
        g_assert_cmpint(date.day, ==, g_date_get_day(&expected));
        g_assert_true(roux_date_from_civil(date, &again));
        g_assert_cmpint(again, ==, day);
    }
}

static void test_decimals_order_by_value(void)
{
    static const char *const ascending[] = {"-10.5", "-9.75", "-0.01", "0", "0.001", "2.0", "10"};
    for (int i = 0; i < (int)G_N_ELEMENTS(ascending); i++) {
        for (int j = 0; j < (int)G_N_ELEMENTS(ascending); j++) {
            const char *a = ascending[i], *b = ascending[j];
            g_assert_cmpint(roux_decimal_compare(a, strlen(a), b, strlen(b)), ==,
                            (i > j) - (i < j));
        }
    }
}

static void test_bad_type_names(void)
{
    static const char *const cases[][2] = {
        {"intger", "Did you mean \"integer\"?"}, {"decimal", "decimal(12,2)"},
        {"decimal(2,3)", "decimal(12,2)"},       {"decimal()", "decimal(12,2)"},
        {"decimal(5,)", "decimal(12,2)"},        {"varchar", "Choose from \"boolean\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RouxError *error = NULL;
        RouxType type;
        g_assert_false(roux_type_parse(cases[i][0], &type, &error));
        assert_error(&error, ROUX_ERROR_USAGE, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/value/casts", test_casts);
    g_test_add_func("/value/doubles-read-back", test_doubles_read_back);
    g_test_add_func("/value/calendar-agrees-with-glib", test_calendar_agrees_with_glib);
    g_test_add_func("/value/decimals-order-by-value", test_decimals_order_by_value);
    g_test_add_func("/value/bad-type-names", test_bad_type_names);
    return g_test_run();
}
