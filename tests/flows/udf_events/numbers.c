#include <stdint.h>

int64_t steps(int64_t n);
int64_t share(int64_t total, int64_t parts);
double blend(double a, double b);

/* Of the Collatz sequence. It never ends for 0. */
int64_t steps(int64_t n)
{
    int64_t count = 0;
    for (volatile int64_t at = n; at != 1; count++)
        at = at % 2 ? 3 * at + 1 : at / 2;
    return count;
}

int64_t share(int64_t total, int64_t parts)
{
    return total / parts;
}

double blend(double a, double b)
{
    return (a + b) / 2;
}
