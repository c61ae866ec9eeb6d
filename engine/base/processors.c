#include "base/processors.h"

#include <glib.h>
#include <sched.h>

size_t roux_processor_count(void)
{
    const char *stated = g_getenv("ROUX_THREADS");
    cpu_set_t allowed;
    size_t n = stated ? g_ascii_strtoull(stated, NULL, 10) : 0;
    if (n == 0)
        n = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
    return MIN(n, ROUX_MAX_PROCESSORS);
}
