/* All that roux_wasm_host does may be cut short by a signal, so it takes no lock and no malloc. */
#include "udf/wasm/host.h"

#include <sys/mman.h>
#include <unistd.h>

#include "udf/wasm/imports.h"

enum { ALIGNMENT = 16, WASI_EBADF = 8 };

static const uint64_t ARENA_BYTES = (uint64_t)ROUX_WASM_TABLES_MB << 20;

static uint64_t aligned(uint64_t n_bytes)
{
    return (n_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

bool roux_wasm_space_open(RouxWasmSpace *space, size_t guest_bytes, RouxError **err)
{
    uint8_t *memory = mmap(NULL, ROUX_WASM_REACH_BYTES + ARENA_BYTES, PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    space->guarded.memory = memory == MAP_FAILED ? NULL : memory;
    if (!space->guarded.memory || guest_bytes > ARENA_BYTES ||
        mprotect(memory + ROUX_WASM_REACH_BYTES, ARENA_BYTES, PROT_READ | PROT_WRITE) != 0) {
        roux_error_errno(err, "cannot reserve 8 GB of addresses for it");
        roux_wasm_space_close(space);
        return roux_error_hint(err, "They take no memory. Lift the limit with ulimit -v.");
    }
    space->guarded.guest = (RouxGuest *)(memory + ROUX_WASM_REACH_BYTES);
    space->n_allocated = aligned(guest_bytes);
    space->n_bytes = space->words_length = 0;
    return true;
}

void roux_wasm_space_close(RouxWasmSpace *space)
{
    if (space->guarded.memory)
        munmap(g_steal_pointer(&space->guarded.memory), ROUX_WASM_REACH_BYTES + ARENA_BYTES);
}

uint8_t *roux_wasm_space_at(const RouxWasmSpace *space, uint64_t address, uint64_t length)
{
    bool is_inside = address <= space->n_bytes && length <= space->n_bytes - address;
    return space->guarded.memory && is_inside ? space->guarded.memory + address : NULL;
}

static RouxWasmSpace *running(void)
{
    return (RouxWasmSpace *)roux_guard_running();
}

/* To refuse with -1 would leave the module to fail in its own way, or to go on without a word. */
static uint8_t *resize_memory(uint64_t n_bytes)
{
    RouxWasmSpace *space = running();
    if (n_bytes > space->max_bytes ||
        mprotect(space->guarded.memory, n_bytes, PROT_READ | PROT_WRITE) != 0)
        roux_guard_trap(ROUX_TRAP_MEMORY);
    space->n_bytes = n_bytes;
    return space->guarded.memory;
}

static void *allocate(uint64_t n_bytes)
{
    RouxWasmSpace *space = running();
    uint64_t start = space->n_allocated;
    if (n_bytes > ARENA_BYTES - start)
        roux_guard_trap(ROUX_TRAP_TABLES);
    space->n_allocated += aligned(n_bytes);
    return space->guarded.memory + ROUX_WASM_REACH_BYTES + start;
}

static uint8_t *reach(uint64_t address, uint64_t length)
{
    uint8_t *bytes = roux_wasm_space_at(running(), address, length);
    if (!bytes)
        roux_guard_trap(ROUX_TRAP_BOUNDS);
    return bytes;
}

static void add_words(const uint8_t *bytes, size_t length)
{
    RouxWasmSpace *space = running();
    size_t n_new = MIN(length, sizeof space->words);
    size_t n_kept = MIN(space->words_length, sizeof space->words - n_new);
    memmove(space->words, space->words + space->words_length - n_kept, n_kept);
    memcpy(space->words + n_kept, bytes + length - n_new, n_new);
    space->words_length = n_kept + n_new;
}

/* WASI's fd_write(fd, pieces, n_pieces, n_written) */
static uint32_t print(const uint64_t *args)
{
    if (args[0] != STDOUT_FILENO && args[0] != STDERR_FILENO)
        return WASI_EBADF;
    uint32_t n_written = 0, piece[2];
    for (uint64_t i = 0; i < args[2]; i++) {
        memcpy(piece, reach(args[1] + i * sizeof piece, sizeof piece), sizeof piece);
        add_words(reach(piece[0], piece[1]), piece[1]);
        n_written += piece[1];
    }
    memcpy(reach(args[3], sizeof n_written), &n_written, sizeof n_written);
    return 0;
}

static uint32_t call_import(int action, const uint64_t *args)
{
    switch (action) {
    case ROUX_IMPORT_NOTHING:
        return 0;
    case ROUX_IMPORT_NO_FILE:
        return WASI_EBADF;
    case ROUX_IMPORT_NO_STRINGS:
        memset(reach(args[0], sizeof(uint32_t)), 0, sizeof(uint32_t));
        memset(reach(args[1], sizeof(uint32_t)), 0, sizeof(uint32_t));
        return 0;
    case ROUX_IMPORT_WRITE:
        return print(args);
    case ROUX_IMPORT_FAIL:
        running()->words_length = 0;
        add_words(reach(args[0], args[1]), MIN(args[1], ROUX_WASM_WORDS_BYTES));
        roux_guard_trap(ROUX_TRAP_FAIL);
    case ROUX_IMPORT_EXIT:
        roux_guard_trap(ROUX_TRAP_EXIT);
    case ROUX_IMPORT_STACK_ABORT:
        roux_guard_trap(ROUX_TRAP_STACK);
    case ROUX_IMPORT_MEMORY_ABORT:
        roux_guard_trap(ROUX_TRAP_MEMORY);
    default:
        roux_guard_trap(ROUX_TRAP_ABORT);
    }
}

const RouxHost roux_wasm_host = {roux_guard_trap, resize_memory, allocate, call_import};
