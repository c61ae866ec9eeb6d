/* What is usual among some numbers. */
#ifndef ROUX_BASE_MEDIAN_H
#define ROUX_BASE_MEDIAN_H

#include <stddef.h>

/* Sorts the values, of which there must be at least one, and no NaN. */
double roux_median(double *values, size_t n);

#endif
