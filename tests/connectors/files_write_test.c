/* Writing files, their ledger, and their versions. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "connectors/files/ledger.h"
#include "support/folder.h"
#include "support/site.h"

#define ROWS "n:double|d:date|t:text\n-1234.5|2024-01-31|=1+1\nNULL|NULL|a;b\n"

static bool try_write(Folder *folder, const char *name, const char *options, const char *rows,
                      RouxError **err)
{
    return folder_write(folder, folder_place(folder, name, options), rows_from_text(rows), "b1",
                        err);
}

static void write_as(Folder *folder, const char *rows, const char *build_id)
{
    g_assert_true(
        folder_write(folder, (RouxPlace){.name = "t.csv"}, rows_from_text(rows), build_id, NULL));
}

static void assert_build_id(Folder *folder, const char *expected)
{
    RouxLedgerRow row = {0};
    g_assert_true(
        roux_conn_read_ledger(folder->conn, &(RouxPlace){.name = "t.csv"}, 1, &row, NULL));
    g_assert_true(row.exists);
    g_assert_cmpint(row.format, ==, expected != NULL);
    g_assert_cmpstr(row.build_id, ==, expected);
    roux_ledger_row_clear(&row);
}

static void test_options(void)
{
    static const struct {
        const char *name, *options, *content;
    } cases[] = {
        {"new/folder/t.csv", NULL, "n,d,t\n-1234.5,2024-01-31,=1+1\n,,a;b\n"},
        {"t.tsv", "{'header':false,'null_values':'NA'}",
         "-1234.5\t2024-01-31\t=1+1\nNA\tNA\ta;b\n"},
        {"t.csv", "{'delimiter':';','thousands':'.','date_format':'%d.%m.%Y','bom':true}",
         "\ufeffn;d;t\n-1.234,5;31.01.2024;=1+1\n;;\"a;b\"\n"},
        {"t.csv", "{'escape_formulas':true,'decimal':',','skip_rows':1}",
         "\nn,d,t\n\"-1234,5\",2024-01-31,'=1+1\n,,a;b\n"},
        {"t.csv", "{'types':{'n':'decimal(6,2)'}}", "n,d,t\n-1234.50,2024-01-31,=1+1\n,,a;b\n"},
        {"t.jsonl", "{'date_format':'%-m/%-d/%Y'}",
         "{\"n\":-1234.5,\"d\":\"1/31/"
         "2024\",\"t\":\"=1+1\"}\n{\"n\":null,\"d\":null,\"t\":\"a;b\"}\n"},
    };
    g_autoptr(Folder) folder = folder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_true(try_write(folder, cases[i].name, cases[i].options, ROWS, NULL));
        g_assert_cmpstr(folder_get(folder, cases[i].name), ==, cases[i].content);
    }
    g_assert_true(try_write(folder, "t.csv", "{'encoding':'cp1252','escape_formulas':true}",
                            "@é:text\n'-x\n", NULL));
    g_assert_cmpstr(folder_get(folder, "t.csv"), ==, "'@\xe9\n''-x\n");
    g_assert_true(try_write(folder, "t.csv.gz", NULL, ROWS, NULL));
    g_assert_true(g_str_has_prefix(folder_get(folder, "t.csv.gz"), "\x1f\x8b"));
}

static void test_null_and_empty_text_stay_apart(void)
{
    const char *rows = "id:integer|memo:text\n1|NULL\n2|\n";
    g_autoptr(Folder) folder = folder_new();
    write_as(folder, rows, "b1");
    assert_folder_reads(folder, "t.csv", (ReadCase){.rows = rows});
}

static void test_what_would_not_read_back(void)
{
    static const struct {
        const char *name, *options, *rows, *fragment;
        RouxErrorCode code;
    } cases[] = {
        {"t.csv", "{'null_values':'NA'}", "iso:text\nNO\nNA\n",
         "row 2 of column \"iso\": \"NA\" would read back as NULL", ROUX_ERROR_DATA},
        {"t.csv", "{'quote':''}", "a:text\nx,y\n", "without quotes", ROUX_ERROR_DATA},
        {"t.csv", "{'encoding':'cp1252'}", "a:text\n日\n", "cp1252 has no \"日\"", ROUX_ERROR_DATA},
        {"t.csv", "{'types':{'a':'integer'}}", "a:double\n2.5\n", "does not fit", ROUX_ERROR_DATA},
        {"t.csv", NULL, "a:text|A:text\n", "two columns", ROUX_ERROR_DATA},
        {"*.csv", NULL, "a:text\n", "cannot write to the glob", ROUX_ERROR_USAGE},
        {"t.csv/u.csv", NULL, "a:text\n", "cannot make the folder", ROUX_ERROR_IO},
    };
    g_autoptr(Folder) folder = folder_new();
    write_as(folder, "a:integer\n1\n", "old");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        RouxError *error = NULL;
        try_write(folder, cases[i].name, cases[i].options, cases[i].rows, &error);
        assert_error(&error, cases[i].code, cases[i].fragment);
        assert_build_id(folder, "old");
    }
    RouxError *error = NULL;
    RouxPlace twice[] = {{.name = "t.csv"}, {.name = "./t.csv"}};
    roux_conn_lock(folder->conn, twice, 2, &error);
    assert_error(&error, ROUX_ERROR_USAGE, "the same file");
}

static void test_others_files_are_safe(void)
{
    g_autoptr(Folder) folder = folder_new();
    RouxError *error = NULL;
    folder_put(folder, "t.csv", "a\n1\n", -1);
    assert_build_id(folder, NULL);
    try_write(folder, "t.csv", NULL, ROWS, &error);
    assert_error(&error, ROUX_ERROR_REFUSED, "did not make \"t.csv\"");
    g_assert_cmpstr(folder_get(folder, "t.csv"), ==, "a\n1\n");

    g_assert_cmpint(remove(folder_path(folder, "t.csv")), ==, 0);
    write_as(folder, "a:integer\n1\n", "b1");
    folder_put(folder, "t.csv", "a\n2\n", -1);
    assert_build_id(folder, NULL);
    folder_put(folder, "t.csv", "a\n1\n", -1); /* as a copy or a checkout would */
    assert_build_id(folder, "b1");

    folder_put(folder, ".roux-ledger.t.csv", "{\"format\": 2}", -1);
    try_write(folder, "t.csv", NULL, ROWS, &error);
    assert_error(&error, ROUX_ERROR_REFUSED, "format 2");
}

static void test_only_the_ledger_is_left(void)
{
    g_autoptr(Folder) folder = folder_new();
    write_as(folder, ROWS, "b1");
    g_assert_cmpint(chmod(folder_path(folder, "t.csv"), 0600), ==, 0);
    write_as(folder, ROWS, "b2");
    assert_build_id(folder, "b2");
    struct stat status;
    g_assert_cmpint(stat(folder_path(folder, "t.csv"), &status), ==, 0);
    g_assert_cmpint(status.st_mode & ACCESSPERMS, ==, 0600);
    g_autoptr(GDir) dir = g_dir_open(folder->settings.base_dir, 0, NULL);
    for (const char *name = NULL; (name = g_dir_read_name(dir));)
        g_assert_true(strcmp(name, "t.csv") == 0 || strcmp(name, ".roux-ledger.t.csv") == 0);
}

static void test_stop_between_ledger_and_rename(void)
{
    g_autoptr(Folder) folder = folder_new();
    write_as(folder, "a:integer\n1\n", "old");
    folder_put(folder, ".roux-stage.t.csv", "a\n2\n", -1);
    g_autoptr(RouxFile) file = roux_file_new(folder->settings.base_dir, "t.csv");
    g_autoptr(RouxFile) stage = roux_file_new(folder->settings.base_dir, ".roux-stage.t.csv");
    g_assert_true(roux_file_ledger_add(
        file, stage, &(RouxLedgerRow){.format = 1, .build_id = "new", .record = "{}"}, NULL, NULL));
    assert_build_id(folder, "old");
    g_assert_cmpint(rename(stage->path, file->path), ==, 0);
    assert_build_id(folder, "new");
}

G_GNUC_NORETURN static void write_until_killed(Folder *folder)
{
    for (;;) {
        write_as(folder, "a:integer\n2\n", "2");
        write_as(folder, "a:integer\n1\n", "1");
    }
}

static void test_kills(void)
{
    g_autoptr(Folder) folder = folder_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 40; round++) {
        write_as(folder, "a:integer\n1\n", "1");
        pid_t child = fork();
        g_assert_cmpint(child, >=, 0);
        if (child == 0)
            write_until_killed(folder);
        g_usleep((gulong)g_rand_int_range(random, 0, 15000));
        kill(child, SIGKILL);
        g_assert_cmpint(waitpid(child, NULL, 0), ==, child);
        const char *content = folder_get(folder, "t.csv");
        g_assert_true(strcmp(content, "a\n1\n") == 0 || strcmp(content, "a\n2\n") == 0);
        assert_build_id(folder, content[2] == '1' ? "1" : "2");
    }
}

static void test_no_room(void)
{
    g_autoptr(Folder) folder = folder_new();
    write_as(folder, "a:integer\n1\n", "old");
    struct rlimit before;
    g_assert_cmpint(getrlimit(RLIMIT_FSIZE, &before), ==, 0);
    signal(SIGXFSZ, SIG_IGN);
    /* Room runs out in the ledger, in the stage's last bytes, and in its middle. */
    for (int64_t n_rows = 1; n_rows <= 10000; n_rows *= 10) {
        RouxError *error = NULL;
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, before.rlim_max});
        folder_write(folder, (RouxPlace){.name = "t.csv"}, counting_rows(n_rows, false), "new",
                     &error);
        setrlimit(RLIMIT_FSIZE, &before);
        assert_error(&error, ROUX_ERROR_IO, "too large");
        assert_build_id(folder, "old");
    }
}

static const char *version_of(Folder *folder, const char *name)
{
    char *version = roux_conn_version(folder->conn, &(RouxPlace){.name = name}, NULL);
    g_assert_nonnull(version);
    g_ptr_array_add(folder->texts, version);
    return version;
}

static void test_version_follows_content(void)
{
    g_autoptr(Folder) folder = folder_new();
    folder_put(folder, "a.csv", "a\n1\n", -1);
    const char *first = version_of(folder, "*.csv");
    for (int round = 0; round < 50; round++) { /* some of these fall within one tick */
        folder_put(folder, "a.csv", "a\n2\n", -1);
        g_assert_cmpstr(version_of(folder, "*.csv"), !=, first);
        folder_put(folder, "a.csv", "a\n1\n", -1);
        g_assert_cmpstr(version_of(folder, "*.csv"), ==, first);
    }
    folder_put(folder, "b.csv", "", -1);
    g_assert_cmpstr(version_of(folder, "*.csv"), !=, first);
}

static void test_version_cache(void)
{
    g_autoptr(Folder) folder = folder_new();
    folder_put(folder, "t.csv", "a\n1\n", -1);
    const char *first = version_of(folder, "t.csv");
    g_autoptr(GDir) dir = NULL;
    while (!(dir = g_dir_open(folder_path(folder, ".roux/hashes"), 0, NULL))) {
        g_usleep(10000);
        g_assert_cmpstr(version_of(folder, "t.csv"), ==, first);
    }
    /* A false entry shows whether the cache is used. */
    g_autofree char *name = g_build_filename(".roux/hashes", g_dir_read_name(dir), NULL);
    g_autofree char *entry = g_strdup(folder_get(folder, name));
    entry[strlen(entry) - 1] = 'x';
    folder_put(folder, name, entry, -1);
    g_assert_cmpstr(version_of(folder, "t.csv"), !=, first);
    entry[0] = '9'; /* its format */
    folder_put(folder, name, entry, -1);
    g_assert_cmpstr(version_of(folder, "t.csv"), ==, first);

    struct stat status;
    const char *path = folder_path(folder, "t.csv");
    g_assert_cmpint(stat(path, &status), ==, 0);
    folder_put(folder, "t.csv", "a\n2\n", -1);
    g_assert_cmpint(
        utimensat(AT_FDCWD, path, (struct timespec[]){status.st_atim, status.st_mtim}, 0), ==, 0);
    g_assert_cmpstr(version_of(folder, "t.csv"), !=, first);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/write/options", test_options);
    g_test_add_func("/write/null-and-empty-text-stay-apart", test_null_and_empty_text_stay_apart);
    g_test_add_func("/write/what-would-not-read-back", test_what_would_not_read_back);
    g_test_add_func("/write/others-files-are-safe", test_others_files_are_safe);
    g_test_add_func("/write/only-the-ledger-is-left", test_only_the_ledger_is_left);
    g_test_add_func("/write/stop-between-ledger-and-rename", test_stop_between_ledger_and_rename);
    g_test_add_func("/write/kills", test_kills);
    g_test_add_func("/write/no-room", test_no_room);
    g_test_add_func("/version/follows-content", test_version_follows_content);
    g_test_add_func("/version/cache", test_version_cache);
    return g_test_run();
}
