/* Running an alert's query over a window, and over the earlier ones that it is compared with.
 *
 * The measurement is JSON, as a child prints it: "from", "to", "coverage", "is_whole_number",
 * "n_past", which counts the earlier windows, and "groups". That has, under each group's label,
 * its "key", its "past" values and, where they apply to the present, "has_row" and "value". */
#ifndef ROUX_SCHEDULE_MEASURE_H
#define ROUX_SCHEDULE_MEASURE_H

#include "build/session.h"
#include "flow/alert.h"

enum { ROUX_MAX_ALERT_GROUPS = 1000 };

/* As of the session's clock. */
json_t *roux_alert_measure(RouxSession *session, const RouxAlert *alert, RouxError **err);

#endif
