/* fuzz_replay [TARGET]: runs targets without libFuzzer, with a test for each seed and finding. */
#include "fuzz/fuzz.h"

static const struct {
    const char *name;
    FuzzTarget *run;
} targets[] = {
    {"cron", fuzz_cron},
    {"event_sql", fuzz_event_sql},
    {"event_store", fuzz_event_store},
    {"partials", fuzz_partials},
    {"sql", fuzz_sql},
    {"values", fuzz_values},
};

/* The test's name is that of its file. */
static bool replay(size_t target)
{
    g_autofree char *path = g_build_filename(FUZZ_DIR, g_test_get_path(), NULL), *content = NULL;
    size_t length = 0;
    g_assert_true(g_file_get_contents(path, &content, &length, NULL));
    g_autofree char *unterminated = g_memdup2(content, length);
    return targets[target].run((FuzzInput){unterminated, length});
}

/* One that has gone stale would leave the fuzzer at the door. */
static void test_seed(const void *target)
{
    g_assert_true(replay(GPOINTER_TO_SIZE(target)));
}

static void test_finding(const void *target)
{
    replay(GPOINTER_TO_SIZE(target));
}

static void add_tests(size_t target, const char *kind, GTestDataFunc test)
{
    g_autofree char *folder = g_build_filename(FUZZ_DIR, targets[target].name, kind, NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *file; files && (file = g_dir_read_name(files));) {
        g_autofree char *name = g_build_filename("/", targets[target].name, kind, file, NULL);
        g_test_add_data_func(name, GSIZE_TO_POINTER(target), test);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t target = 0; target < G_N_ELEMENTS(targets); target++) {
        if (argc > 1 && !g_str_equal(argv[1], targets[target].name))
            continue;
        add_tests(target, "seeds", test_seed);
        add_tests(target, "findings", test_finding);
    }
    return g_test_run();
}
