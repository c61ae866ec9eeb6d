/* fuzz_replay TARGET: runs a target on its seeds and findings, without libFuzzer. */
#include <stdio.h>

#include "fuzz/fuzz.h"

typedef struct {
    FuzzTarget *target;
    char *path;
    bool is_seed;
} Case;

static void run_case(const void *data)
{
    const Case *self = data;
    g_autofree char *content = NULL;
    size_t length = 0;
    g_assert_true(g_file_get_contents(self->path, &content, &length, NULL));
    g_autofree char *unterminated = g_memdup2(content, length);
    bool is_accepted = self->target((FuzzInput){unterminated, length});
    /* One that has gone stale would leave the fuzzer at the door. */
    g_assert_true(is_accepted || !self->is_seed);
}

static void case_free(void *data)
{
    g_free(((Case *)data)->path);
    g_free(data);
}

static void add_cases(const char *name, FuzzTarget *target, const char *kind)
{
    g_autofree char *folder = g_build_filename(FUZZ_DIR, name, kind, NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *file; files && (file = g_dir_read_name(files));) {
        Case self = {target, g_build_filename(folder, file, NULL), g_str_equal(kind, "seeds")};
        g_autofree char *test = g_strdup_printf("/%s/%s/%s", name, kind, file);
        g_test_add_data_func_full(test, g_memdup2(&self, sizeof self), run_case, case_free);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(name)                                                                                  \
    (add_cases(#name, fuzz_##name, "seeds"), add_cases(#name, fuzz_##name, "findings"))
    ADD(cron);
    ADD(event_sql);
    ADD(event_store);
    ADD(partials);
    ADD(sql);
    ADD(values);
    return g_test_run();
}
