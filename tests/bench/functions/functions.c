/* Compiled both to WebAssembly and, through native.c, for the machine. */
#include <stdint.h>

int64_t add(int64_t a, int64_t b)
{
    return a + b;
}

int64_t mix(int64_t a, int64_t b)
{
    uint64_t x = (uint64_t)a * 0x9E3779B97F4A7C15U + (uint64_t)b;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return (int64_t)((x ^ x >> 31) >> 40);
}

int64_t collatz(int64_t a, int64_t b)
{
    int64_t hops = 0;
    for (int64_t n = (a + b) % 64 + 1; n != 1; hops++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return hops;
}

/* It reads the module's memory, as most real functions do. */
int64_t lookup(int64_t a, int64_t b)
{
    static const uint8_t WEIGHTS[] = {0, 2, 4, 6, 8, 1, 3, 5, 7, 9};
    int64_t sum = b;
    for (uint64_t n = (uint64_t)a; n; n /= 100)
        sum += (int64_t)(n % 10) + WEIGHTS[n / 10 % 10];
    return sum;
}

int64_t magnitude(int64_t a)
{
    return a < 0 ? -a : a;
}
