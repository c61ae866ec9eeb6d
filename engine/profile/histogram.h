/* Bins of equal width over a column's values or, for text and blobs, their lengths. */
#ifndef ROUX_PROFILE_HISTOGRAM_H
#define ROUX_PROFILE_HISTOGRAM_H

#include "base/base.h"

enum { ROUX_MAX_BINS = 10 };

/* Zeroed, it is empty. Every value is shown to it once to find the range, and again to count. */
typedef struct {
    bool has_range;
    long double low, high; /* which holds any 64-bit integer */
    int64_t counts[ROUX_MAX_BINS];
} RouxHistogram;

void roux_histogram_widen(RouxHistogram *histogram, const RouxValue *value);
void roux_histogram_count(RouxHistogram *histogram, const RouxValue *value);
/* [{"from": …, "count": …}]; a bin reaches up to the next one's start. */
json_t *roux_histogram_to_json(const RouxHistogram *histogram, RouxKind kind);

#endif
