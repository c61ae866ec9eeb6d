#include <stdint.h>

int64_t hops(int64_t n);
double mean(double a, double b);

int64_t hops(int64_t n)
{
    int64_t count = 0;
    for (; n > 1; count++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return count;
}

double mean(double a, double b)
{
    return (a + b) / 2;
}
