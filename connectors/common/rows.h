/* For a reader whose values come a row at a time, each in a type of its own. */
#ifndef ROUX_COMMON_ROWS_H
#define ROUX_COMMON_ROWS_H

#include "base/builder.h"
#include "base/type.h"

/* Gives each column that has no value yet the type of the row's. False if the row needs a new
 * batch. It is inline, as it is done for every row. */
static inline bool roux_builder_admit_row(RouxBuilder *builder, const RouxValue *row)
{
    for (size_t i = 0; i < builder->schema->n_fields; i++) {
        RouxColumnBuilder *column = &builder->columns[i];
        RouxKind kind = row[i].type.kind;
        if (row[i].is_null ||
            (kind == column->type.kind &&
             (kind != ROUX_DECIMAL || roux_type_equal(row[i].type, column->type))))
            continue;
        if (column->n_nulls < column->n_rows)
            return false;
        column->type = row[i].type;
    }
    return true;
}

#endif
