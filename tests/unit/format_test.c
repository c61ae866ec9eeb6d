/* Numbers and dates as people write them. */
#include "base/calendar.h"
#include "base/date_format.h"
#include "base/number_format.h"
#include "base/value.h"
#include "support/rows.h"

static void test_number_parse(void)
{
    static const struct {
        RouxNumberFormat format;
        const char *text, *plain;
    } cases[] = {
        {{'.', ','}, "-1,234,567.50", "-1234567.50"},
        {{'.', ','}, "+1234", "1234"},
        {{'.', 0}, ".5E+3", "0.5e3"},
        {{',', '.'}, "1.234,5e-2", "1234.5e-2"},
        {{',', ' '}, "\u22121\u00a0234", "-1234"},
        {{'.', '\''}, "1\u2019234'567", "1234567"},
        {{'.', ','}, "1,23", NULL},
        {{'.', ','}, "1,2345", NULL},
        {{'.', ','}, "1234,567", NULL},
        {{'.', ','}, "0,123", NULL},
        {{'.', ','}, "1.234,567", NULL},
        {{'.', 0}, "1,234", NULL},
        {{',', 0}, "1,", NULL},
        {{'.', 0}, ".", NULL},
        {{'.', 0}, "-", NULL},
        {{'.', 0}, "1e", NULL},
        {{'.', 0}, "", NULL},
    };
    g_autoptr(GString) plain = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        bool parsed =
            roux_number_format_parse(cases[i].format, cases[i].text, strlen(cases[i].text), plain);
        g_assert_cmpstr(parsed ? plain->str : NULL, ==, cases[i].plain);
    }
}

static void test_number_print(void)
{
    RouxValue values[] = {roux_value_i64(ROUX_INTEGER, -123456), roux_value_double(1234567.25),
                          roux_value_double(1.5e300), roux_value_i64(ROUX_INTEGER, 999)};
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        roux_number_format_print(g_string_append_c(out, ' '), (RouxNumberFormat){',', '.'},
                                 &values[i]);
    g_assert_cmpstr(out->str, ==, " -123.456 1.234.567,25 1,5e+300 999");
}

static void test_date_parse(void)
{
    static const struct {
        const char *format, *text, *iso;
    } cases[] = {
        {"%d-%b-%y", "1-May-23", "2023-05-01"},
        {"%d-%b-%y", "01-DEC-69", "1969-12-01"},
        {"%Y%m", "200507", "2005-07-01"},
        {"%Y%j", "2024366", "2024-12-31"},
        {"%A, %B %e %Y", "Wednesday, January  31 2024", "2024-01-31"},
        {"%d/%m/%Y", "31/01/2024, 12:05\u202fam", "2024-01-31 00:05:00"},
        {"%FT%T%z", "2024-01-31T08:00:00.25-0530", "2024-01-31 13:30:00.250000+00:00"},
        {"%Y%m%d%H%M%S.%f", "20240131080001.5", "2024-01-31 08:00:01.500000"},
        {"%Y%%", "2024%", "2024-01-01"},
        {"%Y%m", "20057", NULL},
        {"%Y%m", "200513", NULL},
        {"%Y%j", "2023366", NULL},
        {"%Y%j", "2023000", NULL},
        {"%d/%m/%Y", "31/01/24", NULL},
        {"%d/%m/%Y", "29/02/2023", NULL},
        {"%d/%m/%Y", "31/01/2024 x", NULL},
        {"%d/%m/%Y", "31/01/2024 24:00", NULL},
        {"%d/%m/%Y", "31/01/2024 13:00 PM", NULL},
        {"%a %F", "Mon 2024-01-31", NULL},
        {"%F %T", "2024-01-31 08:00:00.0000001", NULL},
        {"%F %T%z", "0001-01-01 00:00:00+01", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RouxValue value;
        g_autoptr(GString) iso = g_string_new(NULL);
        g_assert_true(roux_date_format_check(cases[i].format, NULL));
        bool parsed =
            roux_date_format_parse(cases[i].format, cases[i].text, strlen(cases[i].text), &value);
        if (parsed)
            roux_value_print(iso, &value);
        g_assert_cmpstr(parsed ? iso->str : NULL, ==, cases[i].iso);
    }
    g_assert_false(roux_date_format_check("%Y %Q", NULL));
    g_assert_false(roux_date_format_check("%Y %", NULL));
    g_assert_false(roux_date_format_check("%Y %-", NULL));
}

static void test_dates_print_as_glib_does(void)
{
    const char *format = "%Y %y %m %-m %b %B %d %-d %j %a %A %H %I %p %M %S.%f %F %T %z %%";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 2000; i++) {
        int64_t seconds = g_rand_int_range(random, 0, INT32_MAX);
        RouxValue value = roux_value_i64(ROUX_TIMESTAMPTZ, seconds * ROUX_US_PER_SECOND);
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(seconds);
        g_autofree char *expected = g_date_time_format(time, format);
        g_autoptr(GString) out = g_string_new(NULL);
        roux_date_format_print(out, format, &value);
        g_assert_cmpstr(out->str, ==, expected);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/number-format/parse", test_number_parse);
    g_test_add_func("/number-format/print", test_number_print);
    g_test_add_func("/date-format/parse", test_date_parse);
    g_test_add_func("/date-format/prints-as-glib-does", test_dates_print_as_glib_does);
    return g_test_run();
}
