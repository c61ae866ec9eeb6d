#include "base/median.h"

#include <stdlib.h>

static int compare_numbers(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

double roux_median(double *values, size_t n)
{
    qsort(values, n, sizeof *values, compare_numbers);
    return values[(n - 1) / 2] / 2 + values[n / 2] / 2;
}
