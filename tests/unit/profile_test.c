#include <string.h>

#include "../support/rows.h"
#include "profile/meaning.h"
#include "profile/profile.h"
#include "profile/sketch.h"

static void assert_member(const char *rows_text, const char *member, const char *expected)
{
    g_autoptr(RouxReader) rows = rows_from_text(rows_text);
    g_autoptr(json_t) columns = roux_profile(rows, NULL);
    g_autofree char *actual = json_dumps(json_object_get(json_array_get(columns, 0), member),
                                         JSON_COMPACT | JSON_ENCODE_ANY);
    g_assert_cmpstr(actual, ==, expected);
}

static void test_edges(void)
{
    assert_member("a:integer\nNULL\n", "min", "null");
    assert_member("a:text\n", "histogram", "[]");
    assert_member("a:double\n0.0\n-0.0\n", "distinct", "1");
    assert_member("a:double\n1.5\nNaN\nInfinity\n", "histogram", "[{\"from\":1.5,\"count\":1}]");
    assert_member("a:decimal(5,2)\n9.50\n10.00\n-2.00\n", "max", "\"10.00\"");
    assert_member("a:integer\n-9223372036854775808\n9223372036854775807\n", "distinct", "2");
    assert_member("a:date\n2026-01-02\n2026-01-01\n2026-01-02\n", "histogram",
                  "[{\"from\":\"2026-01-01\",\"count\":1},{\"from\":\"2026-01-02\",\"count\":2}]");
    assert_member("a:text\nCA\nTX\nNY\nDE\n", "meaning", "null");
}

static void test_a_frequent_value_among_many_is_counted_exactly(void)
{
    g_autoptr(GString) text = g_string_new("a:integer\n");
    for (int i = 0; i < 50000; i++)
        g_string_append_printf(text, "%d\n", i > 25000 && i % 100 == 0 ? -1 : i);
    assert_member(text->str, "top", "[{\"value\":-1,\"count\":249}]");
    assert_member(text->str, "distinct", "49752");
}

static void test_distinct_estimate_is_close(void)
{
    RouxDistinct distinct = roux_distinct_new(10000);
    for (int64_t i = 0; i < 600000; i++)
        roux_distinct_add(&distinct, roux_value_hash(&(RouxValue){.i64 = i / 2}));
    g_assert_cmpuint(g_hash_table_size(distinct.hashes), <=, 10000);
    g_assert_cmpint(ABS(roux_distinct_count(&distinct) - 300000), <, 12000);
    roux_distinct_clear(&distinct);
}

static void test_meanings(void)
{
    static const char *const cases[][2] = {
        {"a.b+c@example.org", "e-mail"},
        {"a@b", NULL},
        {"@example.org", NULL},
        {"HTTPS://u@example.org/x", "URL"},
        {"http://", NULL},
        {"DEU", "country code"},
        {"ZW", "country code"},
        {"XX", NULL},
        {"no", NULL},
        {"192.0.2.1", "IP address"},
        {"2001:db8::1", "IP address"},
        {"192.0.2.256", NULL},
        {"", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpstr(roux_meaning_name(roux_meaning_of(cases[i][0], strlen(cases[i][0]))), ==,
                        cases[i][1]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/profile/edges", test_edges);
    g_test_add_func("/profile/frequent-value", test_a_frequent_value_among_many_is_counted_exactly);
    g_test_add_func("/profile/distinct-estimate", test_distinct_estimate_is_close);
    g_test_add_func("/profile/meanings", test_meanings);
    return g_test_run();
}
