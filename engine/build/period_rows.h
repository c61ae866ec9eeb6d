/* The rows of one period of a partitioned output. */
#ifndef ROUX_BUILD_PERIOD_ROWS_H
#define ROUX_BUILD_PERIOD_ROWS_H

#include "build/increment.h"

/* Where a period starts, as the value that a column of this kind is compared with. */
RouxValue roux_period_bound(const RouxPeriods *periods, int64_t period, RouxKind kind);
/* The condition that a source's row is in the period; NULL if the column's type does not allow. */
char *roux_period_rows_push_down(const RouxIncrement *self, const RouxDialect *dialect,
                                 const RouxField *column);
/* Fails if a value of the column, among the rows `from` there, is no time: no period would have it.
 */
bool roux_period_rows_check_sample(const RouxIncrement *self, RouxConn *conn, const char *from,
                                   const RouxField *column, RouxError **err);
/* Puts the batch in place of the period's rows. */
bool roux_period_rows_replace(RouxIncrement *self, RouxError **err);

#endif
