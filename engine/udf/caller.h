/* Calling a function. Arguments are converted to its types as roux_value_cast does.
 *
 * An error names the function and the row's arguments. It is ROUX_ERROR_DATA if only that row is
 * at fault, as with a trap or a call that passes its limits; the caller can then be used again. */
#ifndef ROUX_UDF_CALLER_H
#define ROUX_UDF_CALLER_H

#include "base/builder.h"
#include "udf/plain_call.h"
#include "udf/udf.h"

/* One instance of a function's code, for one thread at a time. */
typedef struct RouxCaller RouxCaller;

/* The function is prepared and set up on the first call. */
RouxCaller *roux_caller_new(const RouxUdf *udf);
void roux_caller_free(RouxCaller *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxCaller, roux_caller_free)

/* One row. The result's bytes are valid until the next call. */
bool roux_caller_call(RouxCaller *self, const RouxValue *args, RouxValue *result,
                      RouxMonitor *monitor, RouxError **err);

/* It lasts as long as the caller. NULL until a call has set the function up, and unless that takes
 * plain numbers. */
RouxPlainCall *roux_caller_plain(const RouxCaller *self);

/* Takes the error of a row that is at fault, and says whether to go on. */
typedef bool (*RouxFaultTaker)(void *data, size_t row, RouxError *error);

typedef struct {
    const RouxColumn *args;
    size_t n_rows;
    RouxMonitor *monitor;
    RouxFaultTaker take_fault; /* gets every error, in the order of the rows */
    void *data;
} RouxCalls;

/* Fills an empty column of the function's type, with NULL for a row at fault. False if it was told
 * to stop, or cannot go on. */
bool roux_caller_run(RouxCaller *self, const RouxCalls *calls, RouxColumnBuilder *results);

#endif
