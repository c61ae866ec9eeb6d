/* The applier, against calling its function on one row after another. */
#include "base/monitor.h"
#include "base/reader.h"
#include "base/value.h"
#include "support/rows.h"
#include "udf/apply.h"
#include "udf/caller.h"

enum { N_SEEDS = 30, MAX_ROWS = 9000 };
enum { ID, DIVIDEND, DIVISOR, N_COLUMNS };

static const char code[] = "int divide(int a, int b) { return a / b; }\n"
                           "int spin(int a, int b) { for (volatile int i = a; i;); return b; }\n";

static RouxUdf *declare(const char *name)
{
    static const char *dir;
    if (!dir) {
        g_autofree char *path = g_build_filename(dir = scratch_dir(), "f.c", NULL);
        g_assert_true(g_file_set_contents(path, code, -1, NULL));
    }
    RouxType integer = roux_type(ROUX_INTEGER);
    RouxUdf *udf = roux_udf_new(&(RouxUdf){.name = name,
                                           .n_args = 2,
                                           .args = {integer, integer},
                                           .returns = integer,
                                           .timeout_seconds = 600,
                                           .memory_mb = 16,
                                           .source = "f.c",
                                           .export = name,
                                           .dir = dir,
                                           .state_dir = dir});
    RouxError *error = NULL;
    roux_udf_prepare(udf, NULL, &error);
    assert_no_error(error);
    return udf;
}

/* The divisor is text, so it has to be converted. One row in `rarity` has each kind of oddity. */
static RouxBuilder *random_rows(GRand *random, size_t n_rows, int rarity)
{
    static const char *const odd_divisors[] = {"0", "x", "2.5"};
    g_autoptr(RouxSchema) schema = roux_schema_new();
    roux_schema_add(schema, "id", roux_type(ROUX_INTEGER));
    roux_schema_add(schema, "dividend", roux_type(ROUX_INTEGER));
    roux_schema_add(schema, "divisor", roux_type(ROUX_TEXT));
    RouxBuilder *rows = roux_builder_new(schema);
    for (size_t row = 0; row < n_rows; row++) {
        int oddity = g_rand_int_range(random, 0, rarity);
        RouxValue dividend =
            roux_value_i64(ROUX_INTEGER, oddity ? g_rand_int_range(random, 1, 9999) : INT64_MAX);
        dividend.is_null = g_rand_int_range(random, 0, rarity) == 0;

        oddity = g_rand_int_range(random, 0, rarity);
        char digit[] = {(char)g_rand_int_range(random, '1', '9'), 0};
        const char *text = oddity < (int)G_N_ELEMENTS(odd_divisors) ? odd_divisors[oddity] : digit;
        RouxValue divisor = roux_value_text(text, strlen(text));
        divisor.is_null = g_rand_int_range(random, 0, rarity) == 0;

        roux_append_i64(&rows->columns[ID], (int64_t)row);
        roux_append_value(&rows->columns[DIVIDEND], &dividend);
        roux_append_value(&rows->columns[DIVISOR], &divisor);
    }
    g_assert_nonnull(roux_builder_finish(rows, NULL));
    return rows;
}

/* Gives the rows in batches of random sizes, each of which overwrites the last. */
typedef struct {
    RouxReader reader;
    const RouxBatch *all;
    size_t n_read;
    RouxBuilder *batch;
    GRand *random;
} Source;

static RouxRead source_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    Source *self = (Source *)reader;
    size_t most =
        (size_t)g_rand_int_range(self->random, 1, 2 << g_rand_int_range(self->random, 0, 12));
    size_t n_rows = MIN(most, self->all->n_rows - self->n_read);
    roux_builder_reset(self->batch);
    roux_builder_append_rows(self->batch, self->all, self->n_read, n_rows);
    self->n_read += n_rows;
    *batch = roux_builder_finish(self->batch, err);
    return n_rows ? ROUX_READ_BATCH : ROUX_READ_END;
}

static void source_close(RouxReader *reader)
{
    roux_builder_free(((Source *)reader)->batch);
}

static Source source_make(const RouxBatch *all, GRand *random)
{
    return (Source){{all->schema, false, source_next, source_close},
                    all,
                    0,
                    roux_builder_new(all->schema),
                    random};
}

/* What came of the rows: a line for each that was kept, and for each that was not. */
typedef struct {
    GString *kept, *faults;
} Outcome;

static void outcome_clear(Outcome *outcome)
{
    g_string_free(outcome->kept, true);
    g_string_free(outcome->faults, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

static void note_value(Outcome *outcome, RouxValue value)
{
    roux_value_print(outcome->kept, &value);
    g_string_append(outcome->kept, value.is_null ? "NULL|" : "|");
}

static bool note_batch(void *outcome, const RouxBatch *batch, G_GNUC_UNUSED RouxError **err)
{
    for (size_t row = 0; row < batch->n_rows; row++)
        for (size_t i = 0; i < batch->schema->n_fields; i++)
            note_value(outcome, roux_column_value(&batch->columns[i], row));
    return true;
}

static bool note_fault(void *outcome, const RouxBatch *batch, size_t row, const RouxError *fault,
                       G_GNUC_UNUSED RouxError **err)
{
    g_assert_cmpint(fault->code, ==, ROUX_ERROR_DATA);
    g_autofree char *report = roux_error_format(fault);
    g_string_append_printf(((Outcome *)outcome)->faults, "%" G_GINT64_FORMAT " %s\n",
                           batch->columns[ID].i64[row], report);
    return true;
}

static Outcome call_on_each(const RouxBatch *rows, const RouxApplication *terms)
{
    Outcome outcome = {g_string_new(NULL), g_string_new(NULL)};
    g_autoptr(RouxCaller) caller = roux_caller_new(terms->udf);
    for (size_t row = 0; row < rows->n_rows; row++) {
        RouxValue result, args[] = {roux_column_value(&rows->columns[DIVIDEND], row),
                                    roux_column_value(&rows->columns[DIVISOR], row)};
        g_autoptr(RouxError) fault = NULL;
        if (!roux_caller_call(caller, args, &result, NULL, &fault)) {
            note_fault(&outcome, rows, row, fault, NULL);
            continue;
        }
        for (size_t i = 0; i <= N_COLUMNS; i++) {
            if (i == terms->position)
                note_value(&outcome, result);
            if (i < N_COLUMNS && !(i == terms->position && terms->replaces))
                note_value(&outcome, roux_column_value(&rows->columns[i], row));
        }
    }
    return outcome;
}

static void use_threads(int n)
{
    g_autofree char *text = g_strdup_printf("%d", n);
    g_setenv("ROUX_THREADS", text, true);
}

static void test_agrees_with_single_calls(void)
{
    g_autoptr(RouxUdf) udf = declare("divide");
    size_t n_kept_bytes = 0, n_fault_bytes = 0;
    for (guint32 seed = 0; seed < N_SEEDS; seed++) {
        g_test_message("seed %u", seed);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        use_threads(g_rand_int_range(random, 1, 6));
        bool is_dense = seed % 2; /* with faults, which are slow */
        size_t n_rows = (size_t)g_rand_int_range(random, 0, is_dense ? 100 : MAX_ROWS);
        g_autoptr(RouxBuilder) rows = random_rows(random, n_rows, is_dense ? 5 : 500);
        g_auto(Outcome) actual = {g_string_new(NULL), g_string_new(NULL)};
        RouxApplication terms = {udf,
                                 {DIVIDEND, DIVISOR},
                                 "quotient",
                                 .on_fault = note_fault,
                                 .max_faults = MAX_ROWS,
                                 .data = &actual};
        terms.position = (size_t)g_rand_int_range(random, 0, N_COLUMNS + 1);
        terms.replaces = terms.position < N_COLUMNS && g_rand_boolean(random);

        Source source = source_make(&rows->batch, random);
        g_autoptr(RouxReader) applied = roux_udf_apply_take(&source.reader, &terms);
        RouxError *error = NULL;
        roux_reader_drain(applied, note_batch, &actual, &error);
        assert_no_error(error);
        g_auto(Outcome) expected = call_on_each(&rows->batch, &terms);
        g_assert_cmpstr(actual.kept->str, ==, expected.kept->str);
        g_assert_cmpstr(actual.faults->str, ==, expected.faults->str);
        n_kept_bytes += actual.kept->len;
        n_fault_bytes += actual.faults->len;
    }
    g_assert_true(n_kept_bytes && n_fault_bytes);
}

static void test_reads_ahead_only_a_little(void)
{
    enum { N_ROWS = 100000 };
    use_threads(2);
    g_autoptr(RouxUdf) udf = declare("divide");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(RouxBuilder) rows = random_rows(random, N_ROWS, INT32_MAX);
    Source source = source_make(&rows->batch, random);
    g_autoptr(RouxReader) applied = roux_udf_apply_take(
        &source.reader, &(RouxApplication){udf, {DIVIDEND, DIVISOR}, .name = "quotient"});
    size_t n_rows = 0;
    for (const RouxBatch *batch; roux_reader_next(applied, &batch, NULL) == ROUX_READ_BATCH;) {
        n_rows += batch->n_rows;
        g_assert_cmpuint(source.n_read - n_rows, <=, (size_t)8 * ROUX_BATCH_ROWS);
    }
    g_assert_cmpuint(n_rows, ==, N_ROWS);
}

/* It holds a signal back until the thread calls the C library, which a module's loop never does. */
#ifdef __SANITIZE_THREAD__
enum { UNDER_THREAD_SANITIZER = true };
#else
enum { UNDER_THREAD_SANITIZER = false };
#endif

/* Every row but the first spins for ever. */
static void test_stops_endless_calls(void)
{
    use_threads(3);
    g_autoptr(RouxUdf) udf = declare("spin");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(RouxBuilder) rows = random_rows(random, 100, INT32_MAX);
    RouxMonitor monitor = {0};
    RouxApplication terms = {udf, {ID, DIVISOR}, "spun", .monitor = &monitor};
    RouxError *error = NULL;

    RouxReader *applied = roux_udf_apply_take(roux_reader_of_batch(&rows->batch), &terms);
    roux_monitor_start_timeout(&monitor, 0.1);
    g_assert_false(roux_reader_drain(applied, NULL, NULL, &error));
    assert_error(&error, ROUX_ERROR_TIMEOUT, "stopped at its timeout");
    roux_reader_close(applied);

    /* A fault in the first slice ends the read, and closing it then stops the others. */
    terms.monitor = NULL;
    rows->columns[ID].fixed[0] = INT64_MAX;
    applied = roux_udf_apply_take(roux_reader_of_batch(&rows->batch), &terms);
    g_assert_false(roux_reader_drain(applied, NULL, NULL, &error));
    assert_error(&error, ROUX_ERROR_DATA, "32-bit");
    roux_reader_close(applied);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/udf_apply/agrees_with_single_calls", test_agrees_with_single_calls);
    g_test_add_func("/udf_apply/reads_ahead_only_a_little", test_reads_ahead_only_a_little);
    if (!UNDER_THREAD_SANITIZER)
        g_test_add_func("/udf_apply/stops_endless_calls", test_stops_endless_calls);
    return g_test_run();
}
