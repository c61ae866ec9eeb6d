#include <stdint.h>

int64_t scale(int64_t n);

int64_t scale(int64_t n)
{
    return n * 10;
}
