/* An export that takes whole columns, as sdk/roux_udf.h describes them. The rows are copied into a
 * buffer that the module lends, and nothing that it leaves there is trusted. */
#include "base/text.h"
#include "base/value.h"
#include "udf/runner.h"
#include "udf/signature.h"
#include "udf/wasm/instance.h"

#define SEE_HEADER "See \"roux udf header\" for how columns are passed."

enum { ALIGNMENT = 8 };

/* Addresses in the module's memory. */
typedef struct {
    uint32_t values, valid, offsets, bytes;
} GuestColumn;

typedef struct {
    RouxUdfRunner base;
    const RouxUdf *udf;
    RouxWasmLoop loop, lend_buffer;
    RouxWasmInstance *instance;
    GArray *picked;      /* size_t: the rows of one call */
    size_t n_suspects;   /* rows of a call that failed, which are now tried one at a time */
    RouxBuilder *single; /* for `call`: its arguments, then its result */
    GString *scratch;
} ColumnRunner;

static size_t picked_row(const ColumnRunner *self, size_t index)
{
    return g_array_index(self->picked, size_t, index);
}

/* Picks the next call's rows, and gives the row after them. */
static size_t pick_rows(ColumnRunner *self, const RouxUdfRows *rows, size_t row)
{
    size_t most = self->n_suspects ? 1 : ROUX_BATCH_ROWS, n_bytes = 0;
    g_array_set_size(self->picked, 0);
    for (; row < rows->end && self->picked->len < most && n_bytes < ROUX_BATCH_BYTES; row++) {
        if (!roux_udf_rows_want(rows, row))
            continue;
        g_array_append_val(self->picked, row);
        for (size_t i = 0; i < self->udf->n_args; i++)
            if (roux_kind_has_bytes(self->udf->args[i].kind))
                n_bytes += roux_column_value(&rows->args[i], row).text.length;
    }
    return row;
}

/* On the way in */

static uint32_t claim(uint64_t *end, size_t n_bytes)
{
    uint64_t start = *end;
    *end += (n_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return (uint32_t)start;
}

/* Places the columns, the result's last, behind the list of them at `start`. Gives their end. */
static uint64_t lay_out(const ColumnRunner *self, const RouxColumn *args, uint64_t start,
                        GuestColumn *columns)
{
    size_t n_args = self->udf->n_args, n_rows = self->picked->len;
    uint64_t end = start + (n_args + 1) * sizeof *columns;
    for (size_t i = 0; i <= n_args; i++) {
        columns[i] =
            (GuestColumn){ROUX_NO_FIELD, claim(&end, n_rows), ROUX_NO_FIELD, ROUX_NO_FIELD};
        if (!roux_kind_has_bytes((i < n_args ? self->udf->args[i] : self->udf->returns).kind)) {
            columns[i].values = claim(&end, n_rows * sizeof(int64_t));
            continue;
        }
        size_t n_bytes = 0;
        for (size_t j = 0; i < n_args && j < n_rows; j++)
            n_bytes += roux_column_value(&args[i], picked_row(self, j)).text.length;
        columns[i].offsets = claim(&end, (n_rows + 1) * sizeof(uint32_t));
        columns[i].bytes = claim(&end, n_bytes);
    }
    return end;
}

static void copy_in(const ColumnRunner *self, const RouxColumn *from, GuestColumn to,
                    uint8_t *memory)
{
    bool has_values = to.values != ROUX_NO_FIELD;
    uint32_t n_bytes = 0;
    for (size_t i = 0; i < self->picked->len; i++) {
        RouxValue value = roux_column_value(from, picked_row(self, i));
        memory[to.valid + i] = !value.is_null;
        if (has_values && !value.is_null)
            memcpy(memory + to.values + i * sizeof value.i64, &value.i64, sizeof value.i64);
        if (has_values)
            continue;
        size_t length = value.is_null ? 0 : value.text.length;
        memcpy(memory + to.bytes + n_bytes, value.text.bytes, length);
        n_bytes += (uint32_t)length;
        memcpy(memory + to.offsets + (i + 1) * sizeof n_bytes, &n_bytes, sizeof n_bytes);
    }
}

static bool call_export(ColumnRunner *self, RouxWasmLoop loop, const int64_t args[3],
                        int64_t *result, RouxMonitor *monitor, RouxError **err)
{
    const void *words[] = {&args[0], &args[1], &args[2]};
    RouxWasmJob job = {loop, words, result, .end = 1, .needs_memory = loop == self->loop};
    return roux_wasm_run(self->instance, &job, monitor, err) &&
           (job.row || roux_error_set(err, ROUX_ERROR_DATA, "its arguments are too large"));
}

static bool fail_on_address(const char *what, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_DATA, "%s outside its memory", what);
    return roux_error_hint(err, SEE_HEADER);
}

/* Sets `*result` to the address of the result's column. */
static bool call_picked(ColumnRunner *self, const RouxColumn *args, uint32_t *result,
                        RouxMonitor *monitor, RouxError **err)
{
    GuestColumn columns[ROUX_UDF_MAX_ARGS + 1];
    size_t n_args = self->udf->n_args, n_rows = self->picked->len;
    int64_t size = (int64_t)lay_out(self, args, 0, columns), lent = 0;
    if (!call_export(self, self->lend_buffer, (int64_t[3]){size + ALIGNMENT}, &lent, monitor, err))
        return false;
    uint32_t start = ((uint32_t)lent + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    uint8_t *buffer = start ? roux_wasm_memory_at(self->instance, start, (uint64_t)size) : NULL;
    if (!buffer)
        return fail_on_address("the buffer from " ROUX_BUFFER_EXPORT " is NULL, or", err);

    lay_out(self, args, start, columns);
    memcpy(memset(buffer, 0, (size_t)size), columns, (n_args + 1) * sizeof *columns);
    for (size_t i = 0; i < n_args; i++)
        copy_in(self, &args[i], columns[i], buffer - start);
    memset(buffer - start + columns[n_args].valid, 1, n_rows);
    *result = start + (uint32_t)(n_args * sizeof *columns);
    int64_t words[] = {(int64_t)n_rows, (int32_t)start, (int32_t)*result};
    return call_export(self, self->loop, words, &lent, monitor, err);
}

/* On the way out */

static bool fetch(const ColumnRunner *self, uint64_t address, void *into, size_t size)
{
    const uint8_t *bytes = roux_wasm_memory_at(self->instance, address, size);
    return bytes && memcpy(into, bytes, size);
}

/* Offsets that go backwards may mean that one row has overwritten another, so this comes before any
 * is read. Those of rows that were skipped at the end are still 0. */
static bool check_offsets(const ColumnRunner *self, GuestColumn column, RouxError **err)
{
    uint32_t offset, greatest = 0;
    bool has_ended = false;
    for (size_t i = 0; i <= self->picked->len; i++) {
        if (!fetch(self, column.offsets + i * sizeof offset, &offset, sizeof offset))
            return fail_on_address("its result's offsets lie", err);
        if (offset && (has_ended || offset < greatest)) {
            roux_error_set(err, ROUX_ERROR_DATA, "its result's offsets go backwards");
            return roux_error_hint(err, SEE_HEADER);
        }
        has_ended = offset < greatest;
        greatest = MAX(greatest, offset);
    }
    return true;
}

static bool fetch_bytes(const ColumnRunner *self, GuestColumn column, size_t index,
                        RouxValue *value, RouxError **err)
{
    uint32_t span[2] = {0};
    fetch(self, column.offsets + index * sizeof *span, span, sizeof span); /* they are checked */
    size_t length = span[1] ? span[1] - span[0] : 0;
    const char *bytes =
        (char *)roux_wasm_memory_at(self->instance, (uint64_t)column.bytes + span[0], length);
    if (!bytes)
        return fail_on_address("its result lies", err);
    RouxValue text = roux_value_text(bytes, length);
    value->text = text.text;
    if (value->type.kind != ROUX_BLOB && !roux_is_utf8(bytes, length)) {
        g_autofree char *shown = roux_excerpt(bytes, length);
        roux_error_set(err, ROUX_ERROR_DATA, "its result is not UTF-8: %s", shown);
        return roux_error_hint(err, "For bytes, declare returns = \"blob\".");
    }
    return value->type.kind != ROUX_DECIMAL ||
           roux_value_cast(&text, value->type, self->scratch, value, err) ||
           roux_error_wrap(err, "its result");
}

static bool fetch_value(const ColumnRunner *self, GuestColumn column, size_t index,
                        RouxValue *value, RouxError **err)
{
    uint8_t is_valid;
    if (!fetch(self, column.valid + index, &is_valid, 1))
        return fail_on_address("its result lies", err);
    *value = (RouxValue){.type = self->udf->returns, .is_null = !is_valid};
    if (!is_valid)
        return true;
    if (roux_kind_has_bytes(value->type.kind))
        return fetch_bytes(self, column, index, value, err);
    if (!fetch(self, column.values + index * sizeof value->i64, &value->i64, sizeof value->i64))
        return fail_on_address("its result lies", err);
    return roux_udf_settle_result(value, err);
}

static void skip_to(RouxColumnBuilder *results, size_t row)
{
    while (results->n_rows < row && !results->overflowed)
        roux_append_null(results);
}

/* Leaves the results at the row that failed or, if it cannot tell, at the call's first. */
static bool run_picked(ColumnRunner *self, const RouxColumn *args, RouxColumnBuilder *results,
                       RouxMonitor *monitor, RouxError **err)
{
    uint32_t result = 0;
    skip_to(results, picked_row(self, 0));
    if (!call_picked(self, args, &result, monitor, err))
        return false;
    GuestColumn column;
    if (!fetch(self, result, &column, sizeof column))
        return fail_on_address("its result lies", err);
    if (roux_kind_has_bytes(self->udf->returns.kind) && !check_offsets(self, column, err))
        return false;
    for (size_t i = 0; i < self->picked->len; i++) {
        RouxValue value;
        skip_to(results, picked_row(self, i));
        if (!fetch_value(self, column, i, &value, err))
            return false;
        roux_append_value(results, &value);
    }
    return true;
}

static bool run(RouxUdfRunner *runner, const RouxUdfRows *rows, RouxColumnBuilder *results,
                RouxMonitor *monitor, RouxError **err)
{
    ColumnRunner *self = (ColumnRunner *)runner;
    while (results->n_rows < rows->end && !results->overflowed) {
        size_t end = pick_rows(self, rows, results->n_rows), n_picked = self->picked->len;
        g_autoptr(RouxError) error = NULL;
        self->n_suspects -= MIN(n_picked, self->n_suspects);
        if (!n_picked || run_picked(self, rows->args, results, monitor, &error)) {
            skip_to(results, end);
        } else if (error->code != ROUX_ERROR_DATA) {
            return roux_error_take(err, g_steal_pointer(&error));
        } else if (n_picked > 1) {
            self->n_suspects = n_picked;
        } else if (!roux_wasm_was_worn_out(self->instance)) {
            return roux_error_take(err, g_steal_pointer(&error));
        }
    }
    return true;
}

static bool call(RouxUdfRunner *runner, const RouxValue *args, RouxValue *result,
                 RouxMonitor *monitor, RouxError **err)
{
    ColumnRunner *self = (ColumnRunner *)runner;
    size_t n_args = self->udf->n_args;
    roux_builder_reset(self->single);
    for (size_t i = 0; i < n_args; i++)
        roux_append_value(&self->single->columns[i], &args[i]);
    const RouxBatch *row = roux_builder_finish(self->single, err);
    if (!row ||
        !run(runner, &(RouxUdfRows){row->columns, NULL, 1}, &self->single->columns[n_args], monitor,
             err) ||
        !roux_builder_finish(self->single, err))
        return false;
    *result = roux_column_value(&row->columns[n_args], 0);
    return true;
}

static void close_runner(RouxUdfRunner *runner)
{
    ColumnRunner *self = (ColumnRunner *)runner;
    roux_wasm_instance_free(self->instance);
    g_array_unref(self->picked);
    roux_builder_free(self->single);
    g_string_free(self->scratch, true);
    g_free(self);
}

RouxUdfRunner *roux_column_runner_new(const RouxUdf *udf, const RouxWasmLibrary *library,
                                      const RouxWasmExport *export)
{
    g_autoptr(RouxSchema) schema = roux_schema_new();
    for (size_t i = 0; i <= udf->n_args; i++)
        roux_schema_add(schema, udf->name, i < udf->n_args ? udf->args[i] : udf->returns);
    const RouxWasmExport *lender = roux_wasm_find_export(library->module, ROUX_BUFFER_EXPORT);
    ColumnRunner *self = g_new(ColumnRunner, 1);
    *self = (ColumnRunner){
        .base = {.call = call, .run = run, .close = close_runner},
        .udf = udf,
        .loop = roux_wasm_library_loop(library, export),
        .lend_buffer = roux_wasm_library_loop(library, lender),
        .instance = roux_wasm_instance_new(library, udf->memory_mb, udf->timeout_seconds),
        .picked = g_array_new(false, false, sizeof(size_t)),
        .single = roux_builder_new(schema),
        .scratch = g_string_new(NULL),
    };
    return &self->base;
}
