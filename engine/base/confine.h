/* How a child process gives up, for good, all that it could reach beyond its own memory. */
#ifndef ROUX_BASE_CONFINE_H
#define ROUX_BASE_CONFINE_H

#include "base/base.h"

typedef struct {
    size_t heap_mb;
    size_t output_mb; /* in a file that is open already */
    size_t cpu_seconds;
} RouxAllowance;

/* Sets resource limits. They also leave it no new descriptor, no new process and no core dump. */
bool roux_confine_resources(RouxAllowance allowance, RouxError **err);
/* From here on the calling thread can manage its memory, read the clock, write to its standard
 * output and error, and exit. Any other system call fails with EPERM. This fails where the kernel
 * or the container has no seccomp. */
bool roux_confine_system_calls(RouxError **err);

#endif
