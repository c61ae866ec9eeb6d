/* From the server's types and text to Roux's types and columns. */
#ifndef ROUX_POSTGRES_DECODE_H
#define ROUX_POSTGRES_DECODE_H

#include "base/builder.h"
#include "connectors/postgres/session.h"

/* A type that Roux lacks is text; a numeric without a precision is an `inferred` decimal. */
RouxSchema *roux_pg_result_schema(const PGresult *result);
/* The type of an `inferred` decimal whose values have at most these digits. */
bool roux_pg_infer_decimal(const char *column, int whole_digits, int scale, RouxType *type,
                           RouxError **err);

/* Appends the first row of `result`. */
bool roux_pg_decode_row(RouxBuilder *builder, const PGresult *result, RouxError **err);
/* The decoded rows, with each `inferred` column typed by its values. */
const RouxBatch *roux_pg_decode_finish(RouxBuilder *builder, RouxError **err);

#endif
