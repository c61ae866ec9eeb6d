/* Rows kept in a JSON file: {"types": a schema, "rows": lists of printed values and nulls}. */
#ifndef ROUX_BASE_TABLE_JSON_H
#define ROUX_BASE_TABLE_JSON_H

#include "base/builder.h"

/* Adds those two members to `object`, with at most `n_rows`. */
void roux_table_to_json(json_t *object, const RouxBatch *batch, size_t n_rows);
/* The builder's batch is finished. */
RouxBuilder *roux_table_from_json(const json_t *object, RouxError **err);

/* A text in a list of rows; NULL if it is null, or not there. */
static inline const char *roux_json_cell(const json_t *rows, size_t row, size_t column)
{
    return json_string_value(json_array_get(json_array_get(rows, row), column));
}

#endif
