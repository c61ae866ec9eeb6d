/* The conditions that a warehouse is sure to judge as the query engine does. The engine tests each
 * row again, so it is enough that they leave out no row that would pass. */
#ifndef ROUX_EVENTSTORE_ARCHIVE_WHERE_H
#define ROUX_EVENTSTORE_ARCHIVE_WHERE_H

#include "eventstore/archive/archive.h"
#include "eventstore/query/scalar.h"

/* What it takes to write SQL for one archive. */
typedef struct {
    const json_t *archive;
    const RouxDialect *dialect;
    RouxScalars *scalars;
} RouxArchiveSql;

/* A field against a constant, which for the field "time" is a time. */
typedef struct {
    const char *field;
    RouxOp op;
    RouxDatum constant;
} RouxComparison;

/* NULL if it depends on the event, or fails. */
RouxDatum roux_archive_constant(const RouxArchiveSql *self, const RouxExpr *expr);
/* False if `left op right` is no such comparison. */
bool roux_archive_comparison(const RouxArchiveSql *self, RouxOp op, const RouxExpr *left,
                             const RouxExpr *right, RouxComparison *found);
/* Like roux_archive_column, but the time counts as an integer. */
const char *roux_archive_operand(const RouxArchiveSql *self, const char *field, RouxHeld held);
/* Whether every database compares numbers with it exactly. */
bool roux_comparison_is_exact(const RouxComparison *comparison);

/* FROM and WHERE, for the committed rows that may pass `filter`, which may be NULL. */
void roux_archive_from(const RouxArchiveSql *self, const RouxExpr *filter, GString *sql);

#endif
