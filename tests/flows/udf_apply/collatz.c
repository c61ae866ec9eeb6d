#include <stdint.h>

int64_t collatz(int64_t n)
{
    int64_t hops = 0;
    for (; n > 1; hops++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return hops;
}
