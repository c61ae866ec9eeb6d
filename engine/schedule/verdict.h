/* What one group's value means, in one measurement. No I/O here. */
#ifndef ROUX_SCHEDULE_VERDICT_H
#define ROUX_SCHEDULE_VERDICT_H

#include "flow/alert.h"

/* What is usual. Both are NAN if that is not known. */
typedef struct {
    double expected, spread;
} RouxNorm;

typedef struct {
    double value; /* NAN if it has none */
    RouxNorm norm;
    bool is_alarming;
    const char *doubt; /* why it can neither fire nor clear; NULL if it can */
} RouxVerdict;

/* The group need not be in the measurement. `norm` stands in for its past, and may be NULL. */
RouxVerdict roux_verdict_of(const RouxAlert *alert, const json_t *measurement, const char *label,
                            const RouxNorm *norm);
/* Its "value", "expected", "spread" and "doubt", each of which may be null. */
json_t *roux_verdict_to_json(RouxVerdict verdict);

/* NAN if the member is no number. */
double roux_number_in(const json_t *object, const char *name);

#endif
