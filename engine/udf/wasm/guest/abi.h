/* What Roux and a compiled module know of each other. Both are built with it. */
#ifndef ROUX_UDF_WASM_GUEST_ABI_H
#define ROUX_UDF_WASM_GUEST_ABI_H

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where a column's fields point if they do not apply: beyond the most memory that a udf may have.
 */
#define ROUX_NO_FIELD 0xFC000000U

typedef enum {
    ROUX_TRAP_NONE,
    ROUX_TRAP_BOUNDS,
    ROUX_TRAP_BELOW_ZERO, /* out of bounds, just where a stack at address 0 overflows to */
    ROUX_TRAP_NO_FIELD,   /* out of bounds, at ROUX_NO_FIELD */
    ROUX_TRAP_OVERFLOW,
    ROUX_TRAP_DIVISION,
    ROUX_TRAP_CONVERSION,
    ROUX_TRAP_INDIRECT,
    ROUX_TRAP_ABORT,
    ROUX_TRAP_STACK,
    ROUX_TRAP_MEMORY,
    ROUX_TRAP_TABLES,
    ROUX_TRAP_EXIT,
    ROUX_TRAP_FAIL,
    ROUX_TRAP_TIMEOUT,
    ROUX_TRAP_STOPPED, /* by the monitor */
    ROUX_TRAP_NO_TIMER,
} RouxTrap;

/* These act on the instance that the thread is running. */
typedef struct {
    __attribute__((noreturn)) void (*trap)(RouxTrap trap);
    /* Gives where the memory starts, which never changes. */
    uint8_t *(*resize_memory)(uint64_t n_bytes);
    /* Zeroed, and gone with the instance. */
    void *(*allocate)(uint64_t n_bytes);
    /* `action` is a RouxImportAction. */
    uint32_t (*call_import)(int action, const uint64_t *args);
} RouxHost;

/* The start of an instance. The rest is the compiled module's own. */
typedef struct {
    uintptr_t stack_floor;
} RouxGuest;

typedef struct RouxWasmJob RouxWasmJob;
typedef void (*RouxWasmLoop)(RouxGuest *guest, RouxWasmJob *job);

/* Calls to one export. Each value is an int64_t or a double. */
struct RouxWasmJob {
    RouxWasmLoop loop;
    const void *const *args;
    void *results;
    const uint8_t *wanted; /* a bit for each row; NULL: all are */
    size_t row, end;       /* the loop leaves `row` at one whose argument does not fit */
    bool needs_memory;     /* as earlier calls left it */
    size_t stride;         /* `row` is kept up to date only after so many */
};

/* The one symbol that a compiled module exports, as ROUX_GUEST_SYMBOL. */
typedef struct {
    size_t instance_bytes;
    void (*load)(const RouxHost *host); /* before all else, and by one thread at a time */
    RouxWasmLoop instantiate;
    const RouxWasmLoop *loops; /* for each export; NULL unless its signature is numeric */
} RouxGuestCode;

#define ROUX_GUEST_SYMBOL roux_guest_code

static inline bool roux_fits_i32(int64_t value)
{
    return value >= INT32_MIN && value <= INT32_MAX;
}

/* It may be rounded, but not to an infinity. */
static inline bool roux_fits_f32(double value)
{
    return !(__builtin_fabs(value) > FLT_MAX && __builtin_fabs(value) <= DBL_MAX);
}

#endif
