#include "profile/histogram.h"

#include <math.h>

#include "base/number.h"
#include "base/value.h"

/* Not finite for a value that has no place on the axis. */
static long double position_of(const RouxValue *value)
{
    double number;
    switch (value->type.kind) {
    case ROUX_DOUBLE:
        return value->f64;
    case ROUX_DECIMAL:
        return roux_double_parse(value->text.bytes, value->text.length, &number) ? number : NAN;
    case ROUX_TEXT:
        return g_utf8_strlen(value->text.bytes, (gssize)value->text.length);
    case ROUX_BLOB:
        return value->text.length;
    default:
        return value->i64;
    }
}

static bool is_continuous(RouxKind kind)
{
    return kind == ROUX_DOUBLE || kind == ROUX_DECIMAL;
}

/* Whole, where the values are, so that no bin holds more of the possible ones than another. */
static long double bin_width(const RouxHistogram *histogram, RouxKind kind)
{
    long double span = histogram->high - histogram->low;
    return is_continuous(kind) && span > 0 ? span / ROUX_MAX_BINS
                                           : ceill((span + 1) / ROUX_MAX_BINS);
}

static int bin_of(const RouxHistogram *histogram, RouxKind kind, long double position)
{
    int bin = (int)((position - histogram->low) / bin_width(histogram, kind));
    return MIN(bin, ROUX_MAX_BINS - 1);
}

void roux_histogram_widen(RouxHistogram *histogram, const RouxValue *value)
{
    long double position = position_of(value);
    if (!isfinite(position))
        return;
    if (!histogram->has_range || position < histogram->low)
        histogram->low = position;
    if (!histogram->has_range || position > histogram->high)
        histogram->high = position;
    histogram->has_range = true;
}

void roux_histogram_count(RouxHistogram *histogram, const RouxValue *value)
{
    long double position = position_of(value);
    if (isfinite(position))
        histogram->counts[bin_of(histogram, value->type.kind, position)]++;
}

json_t *roux_histogram_to_json(const RouxHistogram *histogram, RouxKind kind)
{
    json_t *bins = json_array();
    for (int i = 0; histogram->has_range && i <= bin_of(histogram, kind, histogram->high); i++) {
        long double start = histogram->low + i * bin_width(histogram, kind);
        RouxValue from =
            is_continuous(kind)
                ? roux_value_double((double)start)
                : roux_value_i64(roux_kind_has_bytes(kind) ? ROUX_INTEGER : kind, (int64_t)start);
        json_array_append_new(bins, json_pack("{so sI}", "from", roux_value_to_json(&from), "count",
                                              (json_int_t)histogram->counts[i]));
    }
    return bins;
}
