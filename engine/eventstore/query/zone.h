/* What a condition comes to over a whole block, judged without reading a column. */
#ifndef ROUX_EVENTSTORE_QUERY_ZONE_H
#define ROUX_EVENTSTORE_QUERY_ZONE_H

#include "eventstore/query/scalar.h"
#include "eventstore/store/table.h"

typedef enum { ROUX_HOLDS_NEVER, ROUX_HOLDS_MAYBE, ROUX_HOLDS_ALWAYS } RouxHolds;

typedef struct {
    RouxScalars *scalars;
    const RouxBlockInfo *info;
    const RouxBlock *block; /* NULL while it is not open, when only its times are known */
} RouxZone;

RouxHolds roux_zone_judge(const RouxZone *zone, const RouxExpr *condition);

#endif
