#include <string.h>

#include "connectors/events/row_ends.h"
#include "eventstore/intake/flat_line.h"

#define PICK(random, choices) (choices)[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))]

/* A flat line, which is spoilt in one byte half of the time. */
static void make_line(GString *line, GRand *random)
{
    static const char *const keys[] = {"\"a\"", "\"\"", " \"a longer key\" ", "\"é\"", "\"a\\n\""};
    static const char *const values[] = {"0",
                                         "-0",
                                         "17",
                                         "-999999999999999999",
                                         "9223372036854775807",
                                         "9223372036854775808",
                                         "1.5",
                                         "-0.10",
                                         "0.1234567890123456789",
                                         "1e3",
                                         "true",
                                         "false",
                                         " null",
                                         "\"\"",
                                         "\"short\"",
                                         "\"well over sixteen bytes ~\"",
                                         "\"a\\\"b\"",
                                         "[\"x\"]",
                                         "{\"b\":1}"};
    static const char strays[] = {'"', '\\', ',', ':', '{', '}', ' ', '\t', '\r',   '0',   '-',
                                  '.', 'e',  't', '!', '#', 1,   0,   0x7f, '\x80', '\xff'};
    g_string_assign(line, "{");
    for (int n = g_rand_int_range(random, 0, 4); n >= 0; n--)
        g_string_append_printf(line, "%s:%s%c", PICK(random, keys), PICK(random, values),
                               n ? ',' : '}');
    int at = g_rand_int_range(random, 0, (int)line->len + 1);
    if (g_rand_boolean(random))
        g_string_insert_c(g_string_erase(line, at, at < (int)line->len && g_rand_boolean(random)),
                          at, PICK(random, strays));
}

static void assert_same_member(const RouxMember *a, const RouxMember *b)
{
    g_assert_cmpmem(a->name, a->name_length, b->name, b->name_length);
    g_assert_cmpint(a->value.kind, ==, b->value.kind);
    g_assert_cmpint(roux_datum_compare(a->value, b->value), ==, 0);
}

static void test_short_cut_equals_yajl(void)
{
    enum { N_LINES = 100000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(RouxJsonParser) parser = roux_json_parser_new();
    g_autofree RouxJsonEvent *events = g_new(RouxJsonEvent, 2);
    int n_cut_short = 0;
    for (int i = 0; i < N_LINES; i++) {
        make_line(line, random);
        size_t length = g_string_append_c(line, '\n')->len - 1;
        g_autofree char *exact = g_memdup2(line->str, line->len); /* for the sanitizer */
        bool is_json = roux_json_parser_read(parser, exact, length, &events[0], NULL);
        if (!roux_flat_line_read(exact, length, &events[1]))
            continue;
        n_cut_short++;
        g_assert_true(is_json);
        g_assert_cmpuint(events[0].n, ==, events[1].n);
        for (size_t j = 0; j < events[0].n; j++)
            assert_same_member(&events[0].members[j], &events[1].members[j]);
    }
    g_assert_cmpint(n_cut_short, >, N_LINES / 20);
}

static void test_whole_rows(void)
{
    static const struct {
        const char *whole, *rest;
        int64_t n_lines;
    } cases[] = {
        {"a,b\n1,2\n", "3,", 2},
        {"a\r\n", "b\r", 1},
        {"a\rb\r", "c", 2},
        {"1,\"x\ny\"\n", "2,\"x\n", 2},
        {"1,\"say \"\"x\"\"\nthen\"\n", "", 2},
        {"1,5\" pipe\n2,x\n", "", 2},
        {"1,\"never closed\n2,\"x\"\n", "", 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat(cases[i].whole, cases[i].rest, NULL);
        int64_t n_lines = 0;
        size_t length = roux_whole_rows(text, strlen(text), (RouxRowMarks){'"', 0}, &n_lines);
        g_assert_cmpuint(length, ==, strlen(cases[i].whole));
        g_assert_cmpint(n_lines, ==, cases[i].n_lines);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/intake/short_cut_equals_yajl", test_short_cut_equals_yajl);
    g_test_add_func("/intake/whole_rows", test_whole_rows);
    return g_test_run();
}
