/* The peer: each function with its loop around it, where the compiler can inline it. */
#include <stddef.h>

#include "functions.c" // NOLINT(bugprone-suspicious-include)

#define LOOP(name)                                                                                 \
    __attribute__((visibility("default"))) void name##_loop(const int64_t *a, const int64_t *b,    \
                                                            int64_t *out, size_t n)                \
    {                                                                                              \
        for (size_t i = 0; i < n; i++)                                                             \
            out[i] = name(a[i], b[i]);                                                             \
    }

LOOP(add)
LOOP(mix)
LOOP(collatz)
LOOP(lookup)
