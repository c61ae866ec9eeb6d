#include "eventstore/simd.h"

#include <glib.h>

static bool processor_has_vectors(void)
{
#if ROUX_HAS_AVX2_CODE
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
    return false;
#endif
}

bool roux_simd_is_on(void)
{
    enum { OFF = 1, ON };
    static gsize choice;
    if (g_once_init_enter(&choice)) {
        bool is_on = processor_has_vectors() && g_strcmp0(g_getenv("ROUX_SIMD"), "off") != 0;
        g_once_init_leave(&choice, is_on ? ON : OFF);
    }
    return choice == ON;
}
