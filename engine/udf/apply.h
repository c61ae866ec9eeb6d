/* A stream of rows with one more column, which a function works out on every core. */
#ifndef ROUX_UDF_APPLY_H
#define ROUX_UDF_APPLY_H

#include "udf/udf.h"

typedef struct {
    const RouxUdf *udf;
    size_t args[ROUX_UDF_MAX_ARGS]; /* columns of the source */
    const char *name;               /* of the new column */
    size_t position;                /* that it takes */
    bool replaces;                  /* the column there, which otherwise moves on */
    RouxMonitor *monitor;

    /* Optional. Hears of each row that the function fails on, in order and on the reader's thread.
     * The row is left out, unless this fails the read, as it must for one past `max_faults`,
     * and for an error other than ROUX_ERROR_DATA, which is about no row. */
    bool (*on_fault)(void *data, const RouxBatch *source, size_t row, const RouxError *fault,
                     RouxError **err);
    int64_t max_faults;
    void *data;
    GDestroyNotify free_data; /* may be NULL */
} RouxApplication;

/* Fails if no value of the column could be argument `index`. */
bool roux_udf_check_column(const RouxUdf *udf, size_t index, const RouxField *column,
                           RouxError **err);

/* The source must be settled, and is read only on the caller's thread. Rows keep their order. */
RouxReader *roux_udf_apply_take(RouxReader *source, const RouxApplication *application);

#endif
