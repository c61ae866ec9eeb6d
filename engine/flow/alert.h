/* An alert: a query, what makes its value alarming, and whom to tell. Like a schedule, it stands
 * apart from its flow, and is read-only once made. */
#ifndef ROUX_FLOW_ALERT_H
#define ROUX_FLOW_ALERT_H

#include "flow/declaration.h"

enum { ROUX_LEAST_PAST = 3 }; /* fewer earlier values say nothing of what is usual */

typedef struct {
    char *name;
    json_t *options;
    const RouxDeclaration *declaration; /* NULL if it is apart from its flow */
    int64_t every_us, window_us, timeout_us;
    int64_t delay_us, hold_us, season_us;    /* 0 if not given */
    double above, below, deviation, missing; /* NAN if not given */
    int64_t n_past;                          /* 0 without a deviation */
    bool minds_rise, minds_fall;             /* as deviations */
} RouxAlert;

/* Checks all but the query. `*culprit` is the option at fault, or NULL. */
RouxAlert *roux_alert_new(const char *name, json_t *options, const char **culprit, RouxError **err);
void roux_alert_free(RouxAlert *alert);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxAlert, roux_alert_free)

/* In a list of RouxAlert. A miss is an error that suggests a name. */
const RouxAlert *roux_alert_find(const GPtrArray *alerts, const char *name, RouxError **err);
/* When it fires, in words: "above 100". */
char *roux_alert_condition(const RouxAlert *alert);

#endif
