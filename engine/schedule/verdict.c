#include "schedule/verdict.h"

#include <math.h>

#include "base/median.h"

/* Makes the median distance from the median a standard deviation, if the noise is normal. */
#define MEDIAN_TO_STANDARD 1.4826
/* A past that happens to be flat must not make the least change a deviation. */
#define LEAST_SPREAD_SHARE 0.05

double roux_number_in(const json_t *object, const char *name)
{
    const json_t *member = json_object_get(object, name);
    return json_is_number(member) ? json_number_value(member) : NAN;
}

/* Medians, so that an incident in the past does not hide the next. */
static RouxNorm norm_of(const RouxAlert *alert, const json_t *measurement, const json_t *past)
{
    size_t n = isnan(alert->missing) ? json_array_size(past)
                                     : (size_t)roux_options_integer(measurement, "n_past", 0);
    if (n < ROUX_LEAST_PAST)
        return (RouxNorm){NAN, NAN};
    g_autofree double *values = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        values[i] =
            i < json_array_size(past) ? json_number_value(json_array_get(past, i)) : alert->missing;
    double expected = roux_median(values, n);
    for (size_t i = 0; i < n; i++)
        values[i] = fabs(values[i] - expected);
    double least = fmax(LEAST_SPREAD_SHARE * fabs(expected),
                        roux_options_boolean(measurement, "is_whole_number", false) ? 1 : 0);
    return (RouxNorm){expected, fmax(MEDIAN_TO_STANDARD * roux_median(values, n), least)};
}

static bool passes_threshold(const RouxAlert *alert, double value)
{
    return value > alert->above || value < alert->below ||
           (isnan(alert->above) && isnan(alert->below));
}

static bool deviates(const RouxAlert *alert, double value, RouxNorm norm)
{
    double margin = alert->deviation * norm.spread;
    return (alert->minds_rise && value > norm.expected + margin) ||
           (alert->minds_fall && value < norm.expected - margin);
}

RouxVerdict roux_verdict_of(const RouxAlert *alert, const json_t *measurement, const char *label,
                            const RouxNorm *norm)
{
    const json_t *group = json_object_get(json_object_get(measurement, "groups"), label);
    double measured = roux_number_in(group, "value");
    RouxVerdict verdict = {
        isnan(measured) ? alert->missing : measured,
        .norm = norm ? *norm : norm_of(alert, measurement, json_object_get(group, "past"))};
    if (roux_number_in(measurement, "coverage") < 1) {
        /* The events that are left out may explain a low value, but hardly a high one. */
        verdict.value = measured;
        verdict.is_alarming = !alert->n_past && measured > alert->above;
        verdict.doubt = verdict.is_alarming ? NULL : "partial answer";
    } else if (isnan(verdict.value)) {
        verdict.doubt = "no value";
    } else if (passes_threshold(alert, verdict.value)) {
        verdict.is_alarming = !alert->n_past || deviates(alert, verdict.value, verdict.norm);
        verdict.doubt = alert->n_past && isnan(verdict.norm.expected) ? "too little past" : NULL;
    }
    return verdict;
}

json_t *roux_verdict_to_json(RouxVerdict verdict)
{
    return json_pack("{so? so? so? ss?}", "value", json_real(verdict.value), "expected",
                     json_real(verdict.norm.expected), "spread", json_real(verdict.norm.spread),
                     "doubt", verdict.doubt);
}
