/* Calls of users' functions.
 *
 * Steps work ahead: on whole dictionaries, and on all branches of a CASE. But a call that fails may
 * take all of its timeout, so a function that has failed once is no longer called ahead. Its
 * results are put off, and step_udf.c makes the calls that a row turns out to need. */
#ifndef ROUX_EVENTSTORE_QUERY_SCALAR_UDF_H
#define ROUX_EVENTSTORE_QUERY_SCALAR_UDF_H

#include "eventstore/query/scalar.h"

/* A fault, so that whatever depends on it is put off too. */
#define ROUX_PUT_OFF ((RouxDatum){ROUX_DATUM_FAULT, .error = NULL})

static inline bool roux_datum_is_put_off(RouxDatum datum)
{
    return datum.kind == ROUX_DATUM_FAULT && !datum.length && !datum.error;
}

/* A call whose result is needed. */
RouxDatum roux_scalar_udf(RouxScalars *self, const RouxUdf *udf, const RouxDatum *args);
/* These two may put results off. */
RouxDatum roux_scalar_udf_ahead(RouxScalars *self, const RouxUdf *udf, const RouxDatum *args);
void roux_scalar_udf_rows_ahead(RouxScalars *self, const RouxUdf *udf, const RouxColumn *args,
                                size_t n_rows, RouxDatum *results);

/* As what a boolean, a number or a time is passed, for an argument of the kind `wanted`. */
RouxKind roux_udf_argument_kind(RouxDatumKind kind, RouxKind wanted);

#endif
