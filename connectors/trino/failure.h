/* Trino's account of a failed query, as an error. */
#ifndef ROUX_TRINO_FAILURE_H
#define ROUX_TRINO_FAILURE_H

#include "base/base.h"

/* `sql` is the statement to show with it; may be NULL. Returns false. */
bool roux_trino_report_failure(const json_t *failure, const char *sql, RouxError **err);

#endif
