/* How many threads should share one piece of work. */
#ifndef ROUX_BASE_PROCESSORS_H
#define ROUX_BASE_PROCESSORS_H

#include <stddef.h>

enum { ROUX_MAX_PROCESSORS = 64 };

/* The processors that this process may use, or ROUX_THREADS in the environment. */
size_t roux_processor_count(void);

#endif
