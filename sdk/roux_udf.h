/* Functions for Roux that take whole columns, as text, blobs, decimals and NULLs need.
 * A function over plain numbers needs no header.
 *
 *     #include <roux_udf.h>
 *
 *     void n_bytes(uint32_t n_rows, const RouxUdfColumn *args, RouxUdfColumn *result)
 *     {
 *         for (uint32_t row = 0; row < n_rows; row++)
 *             result->integers[row] = roux_length(&args[0], row);
 *     }
 *
 * Roux copies the rows into the memory that roux_buffer lends it, and makes room there for all of
 * the result but its bytes. Each row's result must depend on that row alone. */
#ifndef ROUX_UDF_SDK_H
#define ROUX_UDF_SDK_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Four 32-bit addresses. One that the column's declared type has no use for traps if it is used. */
typedef struct {
    union {
        int64_t *integers; /* also booleans, days since 1970 and microseconds since then */
        double *doubles;
    };
    /* A byte for each row: 0 for NULL. The result's start as 1. Arguments are NULL only for a udf
     * with takes_null. */
    uint8_t *valid;
    /* Text, blobs, and decimals as text: row i is from bytes[offsets[i]] to bytes[offsets[i + 1]],
     * with no NUL after it. The result's offsets start as 0, and the function sets its `bytes`. */
    uint32_t *offsets;
    char *bytes;
} RouxUdfColumn;

__attribute__((import_module("roux"), import_name("fail"), noreturn)) void
roux_fail_with(const char *message, uint32_t length);

/* Fails on a row. Roux finds out which by calling again, with one row at a time. */
__attribute__((noreturn)) static inline void roux_fail(const char *message)
{
    roux_fail_with(message, strlen(message));
}

static inline const char *roux_bytes(const RouxUdfColumn *column, uint32_t row)
{
    return column->bytes + column->offsets[row];
}

static inline uint32_t roux_length(const RouxUdfColumn *column, uint32_t row)
{
    return column->offsets[row + 1] - column->offsets[row];
}

/* Sets a row of a result with bytes; NULL gives NULL. Rows must be set in order. One that is
 * skipped is empty, unless its `valid` is 0. */
static inline void roux_set_bytes(RouxUdfColumn *result, uint32_t row, const void *bytes,
                                  uint32_t length)
{
    static char *all;
    static uint32_t room, n_set;
    if (result->bytes != all) /* a new batch */
        n_set = 0;
    if (row + 1 < n_set)
        roux_fail("its rows are not set in order");
    for (; n_set < row; n_set++)
        result->offsets[n_set + 1] = result->offsets[n_set];
    n_set = row + 1;
    uint32_t start = result->offsets[row], end = bytes ? start + length : start;
    if (end > room && !(all = (char *)realloc(all, room = end + end / 2)))
        roux_fail("out of memory");
    if (end > start)
        memcpy(all + start, bytes, length);
    result->valid[row] = bytes != NULL;
    result->offsets[row + 1] = end;
    result->bytes = all;
}

/* Roux calls this before each batch, and has then done with the buffer before. */
__attribute__((weak, export_name("roux_buffer"))) void *roux_buffer(uint32_t n_bytes)
{
    static void *buffer;
    free(buffer);
    return buffer = malloc(n_bytes);
}

#endif
