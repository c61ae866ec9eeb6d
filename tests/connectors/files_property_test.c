/* Seeded properties of files: values survive writing, and a table survives however it is saved. */
#include <math.h>

#include "base/builder.h"
#include "base/calendar.h"
#include "base/date_format.h"
#include "base/number_format.h"
#include "base/reader.h"
#include "base/render.h"
#include "base/value.h"
#include "connectors/files/fit.h"
#include "support/folder.h"

#define PICK(random, array) (array)[g_rand_int_range(random, 0, G_N_ELEMENTS(array))]

static bool one_in(GRand *random, int n)
{
    return g_rand_int_range(random, 0, n) == 0;
}

static int64_t random_bits(GRand *random)
{
    return (int64_t)((uint64_t)g_rand_int(random) << 32 | g_rand_int(random));
}

static void append_awkward_text(GString *out, GRand *random)
{
    static const char *const pieces[] = {
        "a",  "é",  "🦊",   "007",    "1.234", "NA", "true",    "2024-01-31", "sep=;",
        "# ", " ",  "\u00a0", "\ufeff", "\t",    ",",  ";",       "|",          "\"",
        "'",  "\n", "\r",     "\\",     "=",     "-",  "\\ud800", "."};
    for (int n = g_rand_int_range(random, 0, 4); n > 0; n--)
        g_string_append(out, PICK(random, pieces));
}

static double random_double(GRand *random)
{
    static const double edges[] = {NAN, INFINITY, -INFINITY, -0.0, 1.234, 1234, 1e15, 5e-324};
    RouxValue any = {.i64 = random_bits(random)};
    return one_in(random, 2) ? PICK(random, edges) : any.f64;
}

static void append_random_value(RouxColumnBuilder *column, GRand *random)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    int64_t day = g_rand_int_range(random, ROUX_MIN_DAY, ROUX_MAX_DAY + 1);
    switch (column->type.kind) {
    case ROUX_BOOLEAN:
        roux_append_i64(column, one_in(random, 2));
        return;
    case ROUX_INTEGER:
        roux_append_i64(column, random_bits(random) >> g_rand_int_range(random, 0, 64));
        return;
    case ROUX_DOUBLE:
        roux_append_f64(column, random_double(random));
        return;
    case ROUX_DATE:
        roux_append_i64(column, day);
        return;
    case ROUX_TIMESTAMP:
    case ROUX_TIMESTAMPTZ:
        roux_append_i64(column,
                        day * ROUX_US_PER_DAY + llabs(random_bits(random) % ROUX_US_PER_DAY));
        return;
    case ROUX_DECIMAL:
        g_string_printf(bytes, "%" G_GINT64_FORMAT ".%03d",
                        random_bits(random) >> g_rand_int_range(random, 0, 64),
                        g_rand_int_range(random, 0, 1000));
        break;
    default:
        append_awkward_text(bytes, random);
    }
    roux_append_bytes(column, bytes->str, bytes->len);
}

static RouxBuilder *random_table(GRand *random)
{
    g_autoptr(RouxSchema) schema = roux_schema_new();
    for (int n = g_rand_int_range(random, 1, 5); n > 0; n--) {
        g_autoptr(GString) name = g_string_new(NULL);
        append_awkward_text(name, random);
        g_string_append_printf(name, "%d", n);
        RouxKind kind =
            one_in(random, 3) ? ROUX_TEXT : (RouxKind)g_rand_int_range(random, 0, ROUX_N_KINDS);
        if (roux_schema_find(schema, name->str) < 0)
            roux_schema_add(schema, name->str,
                            kind == ROUX_DECIMAL ? (RouxType){kind, 25, 3} : roux_type(kind));
    }
    RouxBuilder *builder = roux_builder_new(schema);
    for (int n = g_rand_int_range(random, 0, 5); n > 0; n--) {
        size_t never_null = (size_t)g_rand_int_range(random, 0, (int)schema->n_fields);
        for (size_t i = 0; i < schema->n_fields; i++) {
            if (i != never_null && one_in(random, 4))
                roux_append_null(&builder->columns[i]);
            else
                append_random_value(&builder->columns[i], random);
        }
    }
    return builder;
}

static void test_round_trip(void)
{
    static const char *const names[] = {"t.csv", "t.csv", "t.tsv", "t.csv.gz", "t.jsonl"};
    static const char *const options[] = {
        NULL,
        "{'delimiter':';'}",
        "{'delimiter':';','decimal':',','thousands':'.','date_format':'%d.%m.%Y'}",
        "{'thousands':',','date_format':'%b %-d, %Y','trim':false}",
        "{'thousands':' ','delimiter':' ','quote':'.'}",
        "{'header':false,'skip_rows':2,'bom':true}",
        "{'escape_formulas':true,'null_values':['<none>']}",
        "{'encoding':'utf-16','bom':true}",
        "{'encoding':'utf-16be','bom':true,'max_rejects':1}",
    };
    g_autoptr(Folder) folder = folder_new();
    for (guint32 seed = 0; seed < 300; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(RouxBuilder) table = random_table(random);
        const RouxBatch *batch = roux_builder_finish(table, NULL);
        RouxPlace place = folder_place(folder, PICK(random, names), PICK(random, options));
        g_autoptr(RouxReader) rows = roux_reader_of_batch(batch);
        RouxStage stage = {0};
        RouxError *error = NULL;
        g_assert_true(roux_conn_lock(folder->conn, &place, 1, NULL));
        roux_conn_stage(folder->conn, &(RouxStageRequest){place, .rows = rows}, &stage, &error);
        assert_no_error(error);

        place.name = stage.name;
        RouxReadRequest request = {place, .types = stage.schema, .as_written = true};
        g_autofree char *expected = rows_to_text_take(roux_reader_of_batch(batch), NULL);
        g_autofree char *found =
            rows_to_text_take(roux_conn_read(folder->conn, &request, &error), &error);
        assert_no_error(error);
        g_assert_cmpstr(found, ==, expected);
        g_assert_cmpstr(folder->notices->str, ==, "");
        roux_conn_unlock(folder->conn);
        roux_stage_clear(&stage);
    }
}

/* The C library's exact conversions say which numbers a double would change. */
static void test_double_only_if_unchanged(void)
{
    g_autoptr(RouxFileSettings) settings = roux_file_settings_new(NULL, "t.csv", NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    RouxSpellings spellings;
    roux_spellings_init(&spellings, settings);
    for (int i = 0; i < 30000; i++) {
        int n_decimals = g_rand_int_range(random, 13, 19);
        int power = one_in(random, 10) ? g_rand_int_range(random, -330, 310)
                                       : g_rand_int_range(random, -14, 18);
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "%d.", g_rand_int_range(random, 1, 10));
        for (int n = 1; n < n_decimals; n++)
            g_string_append_c(text, (char)g_rand_int_range(random, '0', '9' + 1));
        g_string_append_printf(text, "%de%+03d", g_rand_int_range(random, 1, 10), power);
        g_autofree char *printed = g_strdup_printf("%.*e", n_decimals, strtod(text->str, NULL));
        bool is_inexact =
            roux_spellings_fit(&spellings, text->str, text->len).traits & ROUX_TRAIT_INEXACT;
        if (is_inexact == (strcmp(printed, text->str) == 0))
            g_error("%s is %s as a double", text->str, printed);
    }
    roux_spellings_clear(&spellings);
}

static char *read_with_last_field(Folder *folder, GPtrArray *rows, const char *last,
                                  const char *options)
{
    g_autoptr(GString) content = g_string_new(NULL);
    for (guint i = 0; i < rows->len; i++)
        g_string_append_printf(content, "%s%s\n", (char *)rows->pdata[i], last);
    folder_put(folder, "t.csv", content->str, -1);
    RouxReadRequest request = {.place = folder_place(folder, "t.csv", options)};
    const char *text = folder_read(folder, &request, NULL);
    g_assert_nonnull(text);
    return g_strdup(text);
}

/* Lines without a quote are split without libcsv. A quoted last field sends them through it. */
static void test_quotes_change_no_other_field(void)
{
    static const char *const pieces[] = {"", " ", "\t", "a", "1", "é", ",", "\u00a0"};
    static const char delimiters[] = {';', '\t', ' '};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 60; round++) {
        char delimiter = PICK(random, delimiters);
        g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
        while (rows->len < 20) {
            GString *row = g_string_new(NULL);
            for (int i = 1; i <= 9; i++) {
                const char *piece = PICK(random, pieces);
                g_string_append(row, *piece == delimiter ? "" : piece);
                if (i % 3 == 0)
                    g_string_append_c(row, delimiter);
            }
            g_ptr_array_add(rows, g_string_free(row, FALSE));
        }
        g_autofree char *options =
            g_strdup_printf("{'header':false,'delimiter':'\\u%04x','trim':%s}", delimiter,
                            one_in(random, 2) ? "true" : "false");
        g_autoptr(Folder) folder = folder_new();
        g_autofree char *plain = read_with_last_field(folder, rows, "z", options);
        g_autofree char *quoted = read_with_last_field(folder, rows, "\"z\"", options);
        g_assert_cmpstr(plain, ==, quoted);
    }
}

/* How someone saved a table. */
typedef struct {
    char delimiter;
    const char *line_end, *date_format, *title;
    RouxNumberFormat number_format;
    bool bom, quotes_all, spaces, trailing_delimiter, empty_rows;
} Habits;

static Habits random_habits(GRand *random)
{
    static const char delimiters[] = {',', ';', '\t', '|'};
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    static const char *const dates[] = {"%F",       "%d/%m/%Y",  "%-m/%-d/%Y",
                                        "%d.%m.%Y", "%-d %b %Y", "%Y/%m/%d"};
    static const char *const titles[] = {"",
                                         "",
                                         "Sales\n",
                                         "Sales, 2024\n\n",
                                         "# made by hand\n",
                                         "Report:\tx\nRun on 2024-01-31\n\n"};
    static const RouxNumberFormat numbers[] = {
        {'.', 0}, {'.', ','}, {',', 0}, {',', '.'}, {',', ' '}};
    return (Habits){PICK(random, delimiters), PICK(random, line_ends), PICK(random, dates),
                    PICK(random, titles),     PICK(random, numbers),   one_in(random, 4),
                    one_in(random, 4),        one_in(random, 4),       one_in(random, 4),
                    one_in(random, 4)};
}

static void save_row(GString *out, const Habits *habits, const RouxValue *values, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        if (values[i].type.kind == ROUX_DATE)
            roux_date_format_print(text, habits->date_format, &values[i]);
        else if (values[i].type.kind == ROUX_TEXT)
            roux_value_print(text, &values[i]);
        else
            roux_number_format_print(text, habits->number_format, &values[i]);
        if (i > 0)
            g_string_append_printf(out, "%c%s", habits->delimiter, habits->spaces ? " " : "");
        if (habits->quotes_all)
            g_string_append_printf(out, "\"%s\"", text->str);
        else
            roux_render_csv_text(out, text->str, text->len, (RouxCsvStyle){habits->delimiter, '"'});
    }
    if (habits->trailing_delimiter)
        g_string_append_c(out, habits->delimiter);
    g_string_append(out, habits->line_end);
}

static RouxValue text_value(const char *text)
{
    return roux_value_text(text, strlen(text));
}

/* Appends a table to `saved` in these habits, and to `rows` as reading it must give. If it
 * `is_clear`, its last row has a date and a number that can be read in only one way. */
static void save_table(GRand *random, const Habits *habits, bool is_clear, GString *saved,
                       GString *rows)
{
    static const char *const shops[] = {"north", "Smith, J", "a;b", "Zoë"};
    RouxValue names[] = {text_value("shop"), text_value("day"), text_value("units"),
                         text_value("price")};
    g_string_append_printf(saved, "%s%s", habits->bom ? "\ufeff" : "", habits->title);
    save_row(saved, habits, names, G_N_ELEMENTS(names));
    g_string_append(rows, "shop:text|day:date|units:integer|price:double\n");
    for (int n = g_rand_int_range(random, 2, 7); n > 0; n--) {
        RouxValue values[] = {
            text_value(PICK(random, shops)),
            roux_value_i64(ROUX_DATE, g_rand_int_range(random, 19000, 20000)),
            roux_value_i64(ROUX_INTEGER, g_rand_int_range(random, -50, 3000)),
            roux_value_double(g_rand_int_range(random, 1, 20000) / 4.0),
        };
        if (is_clear && n == 1) {
            g_assert_true(roux_date_from_civil((RouxCivilDate){2024, 1, 31}, &values[1].i64));
            values[2].i64 = 1234567;
        }
        save_row(saved, habits, values, G_N_ELEMENTS(values));
        if (habits->empty_rows && one_in(random, 2))
            g_string_append_printf(saved, "%c%s", one_in(random, 2) ? ' ' : habits->delimiter,
                                   habits->line_end);
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            roux_value_print(rows, &values[i]);
            g_string_append_c(rows, i + 1 < G_N_ELEMENTS(values) ? '|' : '\n');
        }
    }
}

static void test_saved_otherwise(void)
{
    g_autoptr(Folder) folder = folder_new();
    for (guint32 seed = 0; seed < 600; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) saved = g_string_new(NULL);
        g_autoptr(GString) rows = g_string_new(NULL);
        Habits habits = random_habits(random);
        bool is_clear = seed % 2;
        save_table(random, &habits, is_clear, saved, rows);
        remove(folder_path(folder, "t.csv")); /* writing over it would wait for the disk */
        folder_put(folder, "t.csv", saved->str, -1);
        RouxError *error = NULL;
        const char *found = folder_read(folder, &(RouxReadRequest){.place.name = "t.csv"}, &error);
        assert_no_error(error);
        const char *said = folder->notices->str;
        if (strcmp(found, rows->str) != 0 && (is_clear || !strstr(said, "two ways")))
            g_error("seed %u:\n%s\ngave\n%s\n%s", seed, saved->str, found, said);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/property/round-trip", test_round_trip);
    g_test_add_func("/property/double-only-if-unchanged", test_double_only_if_unchanged);
    g_test_add_func("/property/quotes-change-no-other-field", test_quotes_change_no_other_field);
    g_test_add_func("/property/saved-otherwise", test_saved_otherwise);
    return g_test_run();
}
