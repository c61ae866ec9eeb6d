/* Stands in for wabt's runtime, which keeps its state in globals, and differs by version. This is
 * included before what wasm2c wrote, so that its macros replace the calls there. */
#define NDEBUG
#define WASM_RT_USE_STACK_DEPTH_COUNT 1 /* up to wabt 1.0.33 */
#define WASM_RT_STACK_DEPTH_COUNT 1

/* Each function begins with `if (++depth > most) trap`. That is made a test of the stack itself,
 * which needs no counter, and allows for the size of frames. */
#define WASM_RT_MAX_CALL_STACK_DEPTH                                                               \
    ((uintptr_t)__builtin_frame_address(0) > INSTANCE_OF(instance)->guest.stack_floor)

#include <stdarg.h>
#include <stdatomic.h>

#include "abi.h"
#include "module.h"

#define wasm_rt_call_stack_depth ((int){0})

#ifdef ROUX_WABT_1_0_32
#define MODULE Z_m_instance_t
#define IMPORTS Z_h_instance_t
#define IMPORT(number) Z_hZ_i##number
#define EXPORT(number) Z_mZ_e##number
#define INSTANTIATE Z_m_instantiate
#define SET_UP_TYPES() Z_m_init_module()
#else
#define MODULE w2c_m
#define IMPORTS w2c_h
#define IMPORT(number) w2c_h_i##number
#define EXPORT(number) w2c_m_e##number
#define INSTANTIATE wasm2c_m_instantiate
#define SET_UP_TYPES()
#endif

enum { PAGE_BYTES = 65536, SPARE_ELEMENTS = 16384 };

typedef struct {
    RouxGuest guest;
    MODULE module;
} Instance;

#define INSTANCE_OF(module_) ((Instance *)((char *)(module_)-offsetof(Instance, module)))

static const RouxHost *host;

/* Traps */

__attribute__((noreturn, cold, noinline)) static void raise_trap(wasm_rt_trap_t trap)
{
    host->trap(trap == WASM_RT_TRAP_OOB                  ? ROUX_TRAP_BOUNDS
               : trap == WASM_RT_TRAP_INT_OVERFLOW       ? ROUX_TRAP_OVERFLOW
               : trap == WASM_RT_TRAP_DIV_BY_ZERO        ? ROUX_TRAP_DIVISION
               : trap == WASM_RT_TRAP_INVALID_CONVERSION ? ROUX_TRAP_CONVERSION
               : trap == WASM_RT_TRAP_CALL_INDIRECT      ? ROUX_TRAP_INDIRECT
               : trap == WASM_RT_TRAP_EXHAUSTION         ? ROUX_TRAP_STACK
                                                         : ROUX_TRAP_ABORT);
}

#define wasm_rt_trap raise_trap

/* Memory */

static inline uint32_t grow_memory(wasm_rt_memory_t *memory, uint64_t n_pages)
{
    uint64_t before = memory->pages;
    if (before + n_pages > memory->max_pages && memory->max_pages < PAGE_BYTES)
        return UINT32_MAX; /* past the module's own limit, which is for it to handle */
    memory->data = host->resize_memory((before + n_pages) * PAGE_BYTES);
    memory->pages += n_pages;
    memory->size = memory->pages * PAGE_BYTES;
    return before;
}

#define wasm_rt_allocate_memory(memory, least, most, ...)                                          \
    ((memory)->max_pages = (most), grow_memory(memory, least))
#define wasm_rt_grow_memory grow_memory
#define wasm_rt_free_memory(memory)

/* Tables, which get all their room at once */

#define ALLOCATE_TABLE(table, least, most)                                                         \
    do {                                                                                           \
        uint64_t room = (uint64_t)(least) + SPARE_ELEMENTS;                                        \
        (table)->data = host->allocate(room * sizeof *(table)->data);                              \
        (table)->size = (least);                                                                   \
        (table)->max_size = room < (most) ? room : (most);                                         \
    } while (0)

#define GROW_TABLE(table, n_more, value)                                                           \
    ({                                                                                             \
        uint32_t before = (table)->size;                                                           \
        bool fits = (n_more) <= (table)->max_size - before;                                        \
        while (fits && (table)->size < before + (n_more))                                          \
            (table)->data[(table)->size++] = (value);                                              \
        fits ? before : UINT32_MAX;                                                                \
    })

#define wasm_rt_allocate_funcref_table ALLOCATE_TABLE
#define wasm_rt_allocate_externref_table ALLOCATE_TABLE
#define wasm_rt_grow_funcref_table GROW_TABLE
#define wasm_rt_grow_externref_table GROW_TABLE
#define wasm_rt_free_funcref_table(table)
#define wasm_rt_free_externref_table(table)

/* wabt 1.0.32 wants one number for all equal signatures. It asks for them in order, and the glue
 * has the answers. */
#define wasm_rt_register_func_type(...) SIGNATURE_NUMBERS[n_signatures_registered++]
static size_t n_signatures_registered;

/* The loop around an export */

#define ARG(type, index) (((const type *)args[index])[row])
#define SET_RESULT(type, value) (((type *)results)[row] = (value))

/* The fences keep `job->row` true for a signal handler. */
#define FOR_EACH_ROW(is_wanted, fits, call)                                                        \
    for (; row < end; job->row = row) {                                                            \
        atomic_signal_fence(memory_order_seq_cst);                                                 \
        size_t stop = end - row < stride ? end : row + stride;                                     \
        for (; row < stop; row++) {                                                                \
            if (!(is_wanted))                                                                      \
                continue;                                                                          \
            if (!(fits)) {                                                                         \
                job->row = row;                                                                    \
                return;                                                                            \
            }                                                                                      \
            call;                                                                                  \
        }                                                                                          \
        atomic_signal_fence(memory_order_seq_cst);                                                 \
    }

#define LOOP(number, n_args, fits, call)                                                           \
    static void loop##number(RouxGuest *guest, RouxWasmJob *job)                                   \
    {                                                                                              \
        MODULE *module = &((Instance *)guest)->module;                                             \
        const void *args[(n_args) + 1];                                                            \
        for (int i = 0; i < (n_args); i++)                                                         \
            args[i] = job->args[i];                                                                \
        void *restrict results = job->results;                                                     \
        const uint8_t *wanted = job->wanted;                                                       \
        size_t row = job->row, end = job->end, stride = job->stride;                               \
        if (wanted)                                                                                \
            FOR_EACH_ROW(wanted[row / 8] >> row % 8 & 1, fits, call)                               \
        else                                                                                       \
            FOR_EACH_ROW(true, fits, call)                                                         \
    }

/* The rest of the glue */

#define GLOBAL(number, value)                                                                      \
    u32 *IMPORT(number)(struct IMPORTS * imports)                                                  \
    {                                                                                              \
        u32 *global = host->allocate(sizeof *global);                                              \
        *global = (value);                                                                         \
        return global;                                                                             \
    }

#define GUEST_CODE(set_up)                                                                         \
    static void load(const RouxHost *given)                                                        \
    {                                                                                              \
        if (host)                                                                                  \
            return;                                                                                \
        host = given;                                                                              \
        SET_UP_TYPES();                                                                            \
    }                                                                                              \
    static void instantiate(RouxGuest *guest, RouxWasmJob *job)                                    \
    {                                                                                              \
        MODULE *module = &((Instance *)guest)->module;                                             \
        set_up                                                                                     \
    }                                                                                              \
    __attribute__((visibility("default")))                                                         \
    const RouxGuestCode ROUX_GUEST_SYMBOL = {sizeof(Instance), load, instantiate, LOOPS};
