/* Running a module's code so that nothing it does can harm or hold up the process.
 *
 * An access out of bounds lands on reserved pages, and raises SIGSEGV. A timer on the thread's
 * processor time raises SIGVTALRM, to look for a call that does not end. Both leave by longjmp, so
 * all that the code can call must be safe to abandon. */
#ifndef ROUX_UDF_WASM_GUARD_H
#define ROUX_UDF_WASM_GUARD_H

#include "base/base.h"
#include "udf/wasm/guest/abi.h"

/* Any 32-bit address, plus any 32-bit offset, plus the width of a value. */
#define ROUX_WASM_REACH_BYTES ((8ULL << 30) + (64 << 10))

typedef struct {
    RouxGuest *guest;
    uint8_t *memory;        /* ROUX_WASM_REACH_BYTES are reserved there */
    double timeout_seconds; /* for one row */
} RouxGuarded;

/* A job with a stride of several rows times out as soon as one stride is slow. */
RouxTrap roux_guard_run(RouxGuarded *guarded, RouxWasmJob *job, const RouxMonitor *monitor);

/* For the code that is being run. */
RouxGuarded *roux_guard_running(void);
_Noreturn void roux_guard_trap(RouxTrap trap);

#endif
