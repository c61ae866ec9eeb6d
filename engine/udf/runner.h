/* The three ways in which a function's code is run. For udf/ only. */
#ifndef ROUX_UDF_RUNNER_H
#define ROUX_UDF_RUNNER_H

#include "base/builder.h"
#include "udf/plain_call.h"
#include "udf/udf.h"
#include "udf/wasm/library.h"

/* Some rows of a function's arguments, which have its types. */
typedef struct {
    const RouxColumn *args;
    const uint8_t *wanted; /* bit i clear: row i gives NULL without a call; NULL: none does */
    size_t end;
} RouxUdfRows;

static inline bool roux_udf_rows_want(const RouxUdfRows *rows, size_t row)
{
    return !rows->wanted || (rows->wanted[row / 8] >> (row % 8) & 1);
}

/* An implementation embeds this first. An error that is the row's fault is ROUX_ERROR_DATA. */
typedef struct RouxUdfRunner RouxUdfRunner;
struct RouxUdfRunner {
    bool (*call)(RouxUdfRunner *, const RouxValue *args, RouxValue *result, RouxMonitor *,
                 RouxError **);
    /* Optional. Appends the results from row `results->n_rows` on, up to the end or to a row that
     * fails. */
    bool (*run)(RouxUdfRunner *, const RouxUdfRows *, RouxColumnBuilder *results, RouxMonitor *,
                RouxError **);
    void (*close)(RouxUdfRunner *);
    RouxPlainCall *plain; /* may be NULL */
};

/* Prepares the function, and picks one of those below. */
RouxUdfRunner *roux_runner_open(const RouxUdf *udf, RouxMonitor *monitor, RouxError **err);

RouxUdfRunner *roux_lua_runner_new(const RouxUdf *udf);
RouxUdfRunner *roux_plain_runner_new(const RouxUdf *udf, const RouxWasmLibrary *library,
                                     const RouxWasmExport *export);
RouxUdfRunner *roux_column_runner_new(const RouxUdf *udf, const RouxWasmLibrary *library,
                                      const RouxWasmExport *export);

/* Fails on a date or a time outside the years 1 to 9999, and makes a boolean 0 or 1. */
bool roux_udf_settle_result(RouxValue *result, RouxError **err);

#endif
