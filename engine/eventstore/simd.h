/* Vector instructions, chosen at run time. */
#ifndef ROUX_EVENTSTORE_SIMD_H
#define ROUX_EVENTSTORE_SIMD_H

#include <stdbool.h>

#if defined(__x86_64__)
#define ROUX_HAS_AVX2_CODE 1
#define ROUX_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))
#else
#define ROUX_HAS_AVX2_CODE 0
#define ROUX_AVX2
#endif

/* Whether the processor has them, and ROUX_SIMD in the environment is not "off". Cheap. */
bool roux_simd_is_on(void);

/* Defines the function `name`, which returns nothing, from a body that follows. The body is
 * compiled once for vector instructions and once for any processor. */
#define ROUX_KERNEL(name, parameters, arguments)                                                   \
    static inline __attribute__((always_inline)) void name##_body parameters;                      \
    ROUX_AVX2 static void name##_vector parameters                                                 \
    {                                                                                              \
        name##_body arguments;                                                                     \
    }                                                                                              \
    void name parameters                                                                           \
    {                                                                                              \
        if (roux_simd_is_on())                                                                     \
            name##_vector arguments;                                                               \
        else                                                                                       \
            name##_body arguments;                                                                 \
    }                                                                                              \
    static inline __attribute__((always_inline)) void name##_body parameters

#endif
