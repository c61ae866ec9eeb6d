/* udf_rate native|batches|instances FUNCTION N_VALUES
 *
 * Runs a function of functions.c, in the current folder, on one thread. Prints the seconds that the
 * calls took, and the sum of their results. */
#include <dlfcn.h>
#include <stdio.h>

#include "udf/caller.h"

enum { N_INPUTS = 1 << 20, N_ROWS = ROUX_BATCH_ROWS };

static const RouxType INTEGER = {.kind = ROUX_INTEGER};

typedef struct {
    const RouxUdf *udf;
    RouxCaller *caller;
    RouxBuilder *results;
    void (*native_loop)(const int64_t *, const int64_t *, int64_t *, size_t);
    int64_t out[N_ROWS];
} Subject;

static bool die(void *data, size_t row, RouxError *error)
{
    (void)data, (void)row;
    fputs(roux_error_format(error), stderr);
    exit(EXIT_FAILURE);
}

static const int64_t *run_native(Subject *self, const int64_t *a, const int64_t *b, size_t n)
{
    self->native_loop(a, b, self->out, n);
    return self->out;
}

static const int64_t *run_batch(Subject *self, const int64_t *a, const int64_t *b, size_t n)
{
    RouxColumn args[] = {{.type = INTEGER, .i64 = a}, {.type = INTEGER, .i64 = b}};
    roux_builder_reset(self->results);
    roux_caller_run(self->caller, &(RouxCalls){args, n, .take_fault = die}, self->results->columns);
    return roux_builder_finish(self->results, NULL)->columns[0].i64;
}

static const int64_t *run_instances(Subject *self, const int64_t *a, const int64_t *b, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        g_autoptr(RouxCaller) caller = roux_caller_new(self->udf);
        RouxValue args[] = {{.type = INTEGER, .i64 = a[i]}, {.type = INTEGER, .i64 = b[i]}}, result;
        RouxError *error = NULL;
        if (!roux_caller_call(caller, args, &result, NULL, &error))
            die(NULL, 0, error);
        self->out[i] = result.i64;
    }
    return self->out;
}

static void measure(Subject *subject, const char *way, size_t n_values)
{
    const int64_t *(*run)(Subject *, const int64_t *, const int64_t *, size_t) =
        g_str_equal(way, "native")    ? run_native
        : g_str_equal(way, "batches") ? run_batch
                                      : run_instances;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree int64_t *inputs = g_new(int64_t, 2 * N_INPUTS);
    for (size_t i = 0; i < 2 * N_INPUTS; i++)
        inputs[i] = g_rand_int_range(random, 0, 1000000);
    int64_t sum = 0, elapsed_us = 0;
    for (size_t done = 0; done < n_values; done += N_ROWS) {
        size_t n = MIN(N_ROWS, n_values - done), at = done % N_INPUTS;
        int64_t start_us = g_get_monotonic_time();
        const int64_t *results = run(subject, inputs + at, inputs + N_INPUTS + at, n);
        elapsed_us += g_get_monotonic_time() - start_us;
        for (size_t i = 0; i < n; i++)
            sum += results[i];
    }
    printf("%f %" G_GINT64_FORMAT "\n", (double)elapsed_us / G_USEC_PER_SEC, sum);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    g_autofree char *dir = g_get_current_dir();
    g_autoptr(RouxUdf) udf = roux_udf_new(&(RouxUdf){
        .name = argv[2],
        .n_args = 2,
        .args = {INTEGER, INTEGER},
        .returns = INTEGER,
        .timeout_seconds = 5,
        .memory_mb = 256,
        .source = "functions.c",
        .export = argv[2],
        .dir = dir,
        .state_dir = dir,
    });
    RouxError *error = NULL;
    if (!roux_udf_prepare(udf, NULL, &error))
        die(NULL, 0, error);
    g_autoptr(RouxSchema) schema = roux_schema_new();
    roux_schema_add(schema, "result", INTEGER);
    g_autoptr(RouxBuilder) results = roux_builder_new(schema);
    g_autoptr(RouxCaller) caller = roux_caller_new(udf);
    g_autofree char *symbol = g_strconcat(argv[2], "_loop", NULL);
    Subject subject = {udf, caller, results, dlsym(dlopen("./native.so", RTLD_NOW), symbol), {0}};
    measure(&subject, argv[1], g_ascii_strtoull(argv[3], NULL, 10));
    return EXIT_SUCCESS;
}
