/* Reading beyond one small file: guesses, rejects, globs, gzip, encodings and limits. */
#include <sys/stat.h>
#include <zlib.h>

#include "base/reader.h"
#include "connectors/files/file_limits.h"
#include "support/folder.h"

enum { PAST_THE_HEAD = 30000 };

static void put_repeated(Folder *folder, const char *name, const char *head, const char *piece,
                         size_t n, const char *tail)
{
    g_autoptr(GString) content = g_string_new(head);
    for (size_t i = 0; i < n; i++)
        g_string_append(content, piece);
    g_string_append(content, tail);
    folder_put(folder, name, content->str, (gssize)content->len);
}

static void put_zipped(Folder *folder, const char *name, const char *text, size_t n_copies)
{
    gzFile file = gzopen(folder_path(folder, name), "wb1");
    for (size_t i = 0; i < n_copies; i++)
        g_assert_cmpint(gzputs(file, text), >, 0);
    g_assert_cmpint(gzclose(file), ==, Z_OK);
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void test_late_values(void)
{
    static const struct {
        const char *name, *head, *row, *tail, *options;
        const char *schema, *last_row;
        int n_restarts;
        size_t n_notices;
    } cases[] = {
        {"t.csv", "qty\n", "3\n", "2.75\n", NULL, "qty:double\n3.0\n", "\n2.75\n", 1, 0},
        {"t.csv", "qty\n", "3\n", "4\n", NULL, "qty:integer\n", "\n4\n", 0, 0},
        {"t.csv", "Title\n\nk,qty\n", "a,3\n", "b,NA\n", NULL, "k:text|qty:integer\n", "b|NULL\n",
         0, 2},
        {"t.csv", "Title\n\nk,qty\n", "a,3\n", "b,x\n", NULL, "k:text|qty:text\n", "b|x\n", 1, 2},
        {"t.csv", "zip\n", "3\n", "007\n", NULL, "zip:text\n", "\n007\n", 1, 0},
        {"t.csv", "k,v\n", "a,\n", "b,1\n", NULL, "k:text|v:integer\n", "b|1\n", 1, 0},
        {"t.csv", "k,\n", "1,\n", "2,x\n", NULL, "k:integer|column_2:text\n", "2|x\n", 1, 1},
        {"t.csv", "d\n", "04/07/2021\n", "25/07/2021\n", NULL, "d:date\n2021-07-04\n", "-25\n", 1,
         0},
        {"t.csv", "d\n", "04/07/2021\n", "07/25/2021\n", "{'types':{'d':'date'}}",
         "d:date\n2021-04-07\n", "-25\n", 0, 0},
        {"t.csv", "v\n", "1.234\n", "\"2,5\"\n", NULL, "v:double\n1234.0\n", "\n2.5\n", 1, 0},
        {"t.csv", "v\n", "1\n", "\"2,5\"\n", "{'types':{'v':'double'}}", "v:double\n", "\n2.5\n", 1,
         0},
        {"t.jsonl", "", "{\"a\":1}\n", "{\"b\":2}\n", NULL, "a:integer|b:integer\n", "NULL|2\n", 1,
         0},
    };
    g_autoptr(Folder) folder = folder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        put_repeated(folder, cases[i].name, cases[i].head, cases[i].row, PAST_THE_HEAD,
                     cases[i].tail);
        RouxReadRequest request = {.place = folder_place(folder, cases[i].name, cases[i].options)};
        const char *careful = folder_read(folder, &request, NULL);
        g_autofree char *notices = g_strdup(folder->notices->str);
        g_assert_true(g_str_has_prefix(careful, cases[i].schema));
        g_assert_true(g_str_has_suffix(careful, cases[i].last_row));
        g_assert_cmpuint(count_lines(careful), ==, PAST_THE_HEAD + 2);
        g_assert_cmpuint(count_lines(notices), ==, cases[i].n_notices);

        request.hopeful = true;
        g_assert_true(g_strcmp0(folder_read(folder, &request, NULL), careful) == 0);
        g_assert_cmpint(folder->n_restarts, ==, cases[i].n_restarts);
        g_assert_cmpstr(folder->notices->str, ==, notices);
    }
}

static void test_late_faults(void)
{
    g_autoptr(Folder) folder = folder_new();
    /* Rows of 7 bytes put a CRLF across the end of some buffer. */
    put_repeated(folder, "t.csv", "a,b\r\n", "1,234\r\n", 70000, "2\r\n");
    assert_folder_reads(folder, "t.csv", (ReadCase){.said = "1 field\nt.csv:70002"});
    put_repeated(folder, "t.csv", "a\n", "1\n", PAST_THE_HEAD, "2.5\n\xff\n");
    assert_folder_reads(folder, "t.csv", (ReadCase){.said = "encoding\nt.csv:30003"});
}

static void assert_rejects(const char *name, const char *content, const char *options,
                           const char *rows, const char *rejected)
{
    g_autoptr(Folder) folder = folder_new();
    folder_put(folder, name, content, -1);
    RouxReader *rejects = NULL;
    RouxReadRequest request = {folder_place(folder, name, options), .rejects = &rejects};
    g_assert_cmpstr(folder_read(folder, &request, NULL), ==, rows);
    g_autofree char *found = rejects ? rows_to_text_take(rejects, NULL) : NULL;
    g_assert_cmpstr(found, ==, rejected);
}

#define REJECTS "file:text|line:integer|reason:text|row_text:text\n"

static void test_rejects(void)
{
    const char *content = "id,n\n1,2\n2,\"open\n3,4\n4,5,6\r\n5,\"6\"\nTotal,all\n";
    assert_rejects("t.csv", content, "{'max_rejects':3,'types':{'id':'integer'}}",
                   "id:integer|n:integer\n1|2\n3|4\n5|6\n",
                   REJECTS
                   "t.csv|3|the quote that opens column 2 is not closed|2,\"open\n"
                   "t.csv|5|the row has 3 fields, but the header has 2|4,5,6\n"
                   "t.csv|7|\"Total\" in column \"id\" does not fit type integer|Total,all\n");
    assert_rejects("t.csv", "d\n25/07/2021\n26/07/2021\n07/27/2021\n",
                   "{'max_rejects':1,'types':{'d':'date'}}", "d:date\n2021-07-25\n2021-07-26\n",
                   REJECTS
                   "t.csv|4|\"07/27/2021\" in column \"d\" does not fit type date|07/27/2021\n");
    assert_rejects("t.jsonl", "{\"a\":1}\n[2]\n{\"a\":3}\n", "{'max_rejects':1}",
                   "a:integer\n1\n3\n", REJECTS "t.jsonl|2|the line is not one JSON object|[2]\n");
    assert_rejects("t.csv", "a\n1\n", "{'max_rejects':0}", "a:integer\n1\n", REJECTS);
    assert_rejects("t.csv", "a\n1\n", NULL, "a:integer\n1\n", NULL);
    ASSERT_READS("t.csv", {content, NULL, "than max_rejects = 1\nt.csv:5", "{'max_rejects':1}"});
}

static void test_rejects_after_a_restart(void)
{
    g_autoptr(Folder) folder = folder_new();
    put_repeated(folder, "t.csv", "a\n1\n1\n", "1\n1\n1,2\n", PAST_THE_HEAD, "2.5\n");
    RouxReader *rejects = NULL;
    RouxReadRequest request = {folder_place(folder, "t.csv", "{'max_rejects':30000}"),
                               .hopeful = true, .rejects = &rejects};
    g_assert_nonnull(folder_read(folder, &request, NULL));
    g_assert_cmpint(folder->n_restarts, ==, 1);
    g_assert_cmpstr(folder->notices->str, ==,
                    "t.csv: 30,000 bad rows are left out, as max_rejects allows\n");
    g_autofree char *found = rows_to_text_take(rejects, NULL);
    g_assert_cmpuint(count_lines(found), ==, 1 + PAST_THE_HEAD);
}

static void test_globs(void)
{
    g_autoptr(Folder) folder = folder_new();
    folder_put(folder, "in/b/x.csv", "N;id\n2,5;007\n", -1);
    folder_put(folder, "in/a/x.csv", "id,n,note\n1,2,x\n", -1);
    folder_put(folder, "in/a/.hidden.csv", "\"", -1);
    folder_put(folder, "in/a/folder.csv/y.jsonl", "{}", -1);
    folder_put(folder, "in/x [1].csv", "a\n1\n", -1);
    assert_folder_reads(
        folder, "in/*/*.csv",
        (ReadCase){NULL,
                   "id:text|n:double|note:text|from:text\n1|2.0|x|a/x.csv\n007|2.5|NULL|b/x.csv\n",
                   "\"note\" is in only 1 of the 2 files", "{'file_column':'from'}"});
    assert_folder_reads(
        folder, "in/x [1].csv",
        (ReadCase){NULL, "a:integer|f:text\n1|x [1].csv\n", NULL, "{'file_column':'f'}"});
    folder_put(folder, "in/b/y.csv", "id,n\n1\n", -1);
    assert_folder_reads(folder, "in/*/*.csv", (ReadCase){.said = "at in/b/y.csv:2"});
    folder_put(folder, "in/b/z.jsonl", "{}", -1);
    assert_folder_reads(folder, "in/b/*", (ReadCase){.said = "different formats"});
    assert_folder_reads(folder, "in", (ReadCase){.said = "not an ordinary file\nglob"});
    g_assert_cmpint(mkfifo(folder_path(folder, "pipe.csv"), 0600), ==, 0);
    assert_folder_reads(folder, "pipe.csv", (ReadCase){.said = "not an ordinary file\nstream"});

    RouxError *error = NULL;
    folder_read(folder, &(RouxReadRequest){.place.name = "in/*.tsv"}, &error);
    assert_error(&error, ROUX_ERROR_NOT_FOUND, "no file matches \"in/*.tsv\"");
    folder_read(folder, &(RouxReadRequest){.place.name = "in/no.csv"}, &error);
    assert_error(&error, ROUX_ERROR_NOT_FOUND, "\"in/no.csv\" does not exist");
}

static void test_gzip(void)
{
    g_autoptr(Folder) folder = folder_new();
    put_zipped(folder, "t.tsv.gz", "a\tb\n1\t2\n", 1);
    assert_folder_reads(folder, "t.tsv.gz", (ReadCase){.rows = "a:integer|b:integer\n1|2\n"});

    g_autofree char *zipped = NULL;
    gsize length = 0;
    g_assert_true(g_file_get_contents(folder_path(folder, "t.tsv.gz"), &zipped, &length, NULL));
    folder_put(folder, "t.tsv.gz", zipped, (gssize)length - 1);
    assert_folder_reads(folder, "t.tsv.gz", (ReadCase){.said = "cut short"});
    zipped[length - 5] ^= 1;
    folder_put(folder, "t.tsv.gz", zipped, (gssize)length);
    assert_folder_reads(folder, "t.tsv.gz", (ReadCase){.said = "damaged"});
}

static void test_encodings(void)
{
    ASSERT_READS("t.csv", {"a\nx\nZo\xeb\n", NULL, "not valid UTF-8\nt.csv:3\nencoding", NULL},
                 {"a\nZo\xeb \x80\n", "a:text\nZoë €\n", NULL, "{'encoding':'cp1252'}"},
                 {"a\nx\n\x81\n", NULL, "not valid cp1252\nt.csv:3", "{'encoding':'cp1252'}"},
                 {"a\n\x93", NULL, "not valid shift_jis\nt.csv:2", "{'encoding':'shift_jis'}"},
                 {"a\nx", "a:text\nx\n", NULL, "{'encoding':'cp1258'}"});

    g_autoptr(Folder) folder = folder_new();
    g_autoptr(GString) text = g_string_new("a\n");
    for (int i = 0; i < PAST_THE_HEAD; i++)
        g_string_append(text, "🦊\n");
    gsize length = 0;
    g_autofree char *wide = g_convert(text->str, -1, "UTF-16", "UTF-8", NULL, &length, NULL);
    folder_put(folder, "t.csv", wide, (gssize)length);
    g_string_insert(text, 1, ":text");
    assert_folder_reads(folder, "t.csv",
                        (ReadCase){NULL, text->str, NULL, "{'encoding':'utf-16'}"});
    assert_folder_reads(folder, "t.csv", (ReadCase){.said = "t.csv:1\nutf-16"});
    folder_put(folder, "t.csv", "a\0\n\0", 4);
    assert_folder_reads(folder, "t.csv", (ReadCase){.said = "NUL\nutf-16le"});
}

static void assert_past_limit(Folder *folder, const char *name, const char *fragment)
{
    RouxError *error = NULL;
    folder_read(folder,
                &(RouxReadRequest){.place = folder_place(folder, name, "{'delimiter':','}")},
                &error);
    assert_error(&error, ROUX_ERROR_LIMIT, fragment);
}

static void test_limits_on_shape(void)
{
    g_autoptr(Folder) folder = folder_new();
    put_repeated(folder, "t.csv", "a", ",a", ROUX_MAX_FILE_COLUMNS - 1, "\n");
    g_assert_nonnull(folder_read(folder, &(RouxReadRequest){.place.name = "t.csv"}, NULL));
    put_repeated(folder, "t.csv", "a", ",a", ROUX_MAX_FILE_COLUMNS, "\n");
    assert_past_limit(folder, "t.csv", "more columns than the limit of 16384");
    put_repeated(folder, "t.csv", "", "a", ROUX_MAX_NAME_BYTES + 1, "\n");
    assert_past_limit(folder, "t.csv", "name is longer than the limit of 4096 bytes");
    put_repeated(folder, "t.jsonl", "", "{\"a\":", ROUX_MAX_NESTING + 1, "\n");
    assert_past_limit(folder, "t.jsonl", "nesting is deeper than the limit of 100");
    put_repeated(folder, "t.jsonl", "{\"a\":", "[", 100000, "\n");
    assert_past_limit(folder, "t.jsonl", "nesting is deeper");

    g_autoptr(GString) keys = g_string_new(NULL);
    for (int i = 0; i <= ROUX_MAX_FILE_COLUMNS; i++)
        g_string_append_printf(keys, "{\"u\":{\"k%d\":1}}\n", i);
    folder_put(folder, "t.jsonl", keys->str, -1);
    assert_past_limit(folder, "t.jsonl", "declare it in types");
}

static void test_limits_on_size(void)
{
    g_autoptr(Folder) folder = folder_new();
    g_autofree char *megabyte = g_strnfill(ROUX_MB, 'x');
    put_repeated(folder, "t.csv", "a\n", megabyte, 9, "\nb\n");
    const char *rows = folder_read(folder, &(RouxReadRequest){.place.name = "t.csv"}, NULL);
    g_assert_cmpuint(strlen(rows), ==, strlen("a:text\n\nb\n") + 9 * ROUX_MB);

    put_zipped(folder, "t.csv.gz", megabyte, ROUX_MAX_LINE_MB + 1);
    assert_past_limit(folder, "t.csv.gz", "line is longer than the limit of 64 MB");
    put_repeated(folder, "t.csv", "", megabyte, ROUX_MAX_FIELD_MB + 1, "\n");
    assert_past_limit(folder, "t.csv", "field 1 is longer than the limit of 32 MB");
    put_repeated(folder, "t.jsonl", "{\"a\":\"", megabyte, ROUX_MAX_FIELD_MB + 1, "\"}\n");
    assert_past_limit(folder, "t.jsonl", "field \"a\" is longer than the limit of 32 MB");
    megabyte[0] = '\n';
    put_repeated(folder, "t.csv", "\"", megabyte, ROUX_MAX_FIELD_MB + 2, "");
    assert_past_limit(folder, "t.csv", "opening quote may never be closed");
}

static void test_stopping(void)
{
    g_autoptr(Folder) folder = folder_new();
    put_repeated(folder, "t.csv", "a\n", "1\n", 10 * PAST_THE_HEAD, "");
    RouxReadRequest request = {.place.name = "t.csv", .hopeful = true};
    const RouxBatch *batch = NULL;
    RouxError *error = NULL;
    g_autoptr(RouxReader) abandoned = roux_conn_read(folder->conn, &request, NULL);
    g_autoptr(RouxReader) cancelled = roux_conn_read(folder->conn, &request, NULL);
    g_assert_cmpint(roux_reader_next(abandoned, &batch, NULL), ==, ROUX_READ_BATCH);
    g_assert_cmpint(roux_reader_next(cancelled, &batch, NULL), ==, ROUX_READ_BATCH);
    folder->interrupted = true;
    g_assert_false(roux_reader_drain(cancelled, NULL, NULL, &error));
    assert_error(&error, ROUX_ERROR_CANCELLED, "");
    g_assert_null(roux_conn_read(folder->conn, &request, &error));
    assert_error(&error, ROUX_ERROR_CANCELLED, "");
}

static void test_change_between_passes(void)
{
    g_autoptr(Folder) folder = folder_new();
    RouxReadRequest request = {.place.name = "t.csv"};
    RouxError *error = NULL;
    folder_put(folder, "t.csv", "a\n1\n", -1);
    RouxReader *reader = roux_conn_read(folder->conn, &request, NULL);
    g_assert_true(g_file_set_contents(folder_path(folder, "t.csv"), "a\n2\n", -1, NULL));
    g_autofree char *rows = rows_to_text_take(reader, NULL);
    g_assert_cmpstr(rows, ==, "a:integer\n1\n");

    reader = roux_conn_read(folder->conn, &request, NULL);
    folder_put(folder, "t.csv", "a\n007\n", -1);
    g_assert_null(rows_to_text_take(reader, &error));
    assert_error(&error, ROUX_ERROR_DATA, "changed while it was being read");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/read/late-values", test_late_values);
    g_test_add_func("/read/late-faults", test_late_faults);
    g_test_add_func("/read/rejects", test_rejects);
    g_test_add_func("/read/rejects-after-a-restart", test_rejects_after_a_restart);
    g_test_add_func("/read/globs", test_globs);
    g_test_add_func("/read/gzip", test_gzip);
    g_test_add_func("/read/encodings", test_encodings);
    g_test_add_func("/read/limits-on-shape", test_limits_on_shape);
    g_test_add_func("/read/limits-on-size", test_limits_on_size);
    g_test_add_func("/read/stopping", test_stopping);
    g_test_add_func("/read/change-between-passes", test_change_between_passes);
    return g_test_run();
}
