#include "udf/wasm/instance.h"

#include "base/text.h"
#include "udf/wasm/host.h"

/* To note each row's number would halve the speed of a small function. So rows go in strides until
 * one of those fails or is slow; it is then run again, as are all after it, a row at a time. */
enum { STRIDE_ROWS = 256 };

struct RouxWasmInstance {
    RouxWasmSpace space;
    const RouxGuestCode *code;
    size_t n_calls; /* that have ended well since it was set up */
    bool is_careful, was_worn_out;
};

RouxWasmInstance *roux_wasm_instance_new(const RouxWasmLibrary *library, size_t memory_mb,
                                         double timeout_seconds)
{
    RouxWasmInstance *self = g_new0(RouxWasmInstance, 1);
    self->space.guarded.timeout_seconds = timeout_seconds;
    self->space.max_bytes = (uint64_t)memory_mb << 20;
    self->code = library->code;
    return self;
}

void roux_wasm_instance_free(RouxWasmInstance *self)
{
    if (self)
        roux_wasm_space_close(&self->space);
    g_free(self);
}

bool roux_fail_as_endless(double timeout_seconds, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_DATA, "it ran past its timeout of %g s", timeout_seconds);
    return roux_error_hint(err, "Look for an endless loop, or raise the udf's \"timeout\".");
}

static bool describe_trap(const RouxWasmSpace *space, RouxTrap trap, RouxError **err)
{
    static const struct {
        const char *fact, *hint;
    } FAULTS[] = {
        [ROUX_TRAP_BOUNDS] = {"an access out of bounds", "Check its indexes and pointers."},
        [ROUX_TRAP_BELOW_ZERO] = {"a stack overflow, or an access out of bounds below address 0",
                                  "Look for endless recursion, or a large local array."},
        [ROUX_TRAP_NO_FIELD] = {"a column that it took for one of another type",
                                "Check the udf's \"args\" and \"returns\" against its code."},
        [ROUX_TRAP_OVERFLOW] = {"an integer overflow", "Check its divisions and conversions."},
        [ROUX_TRAP_DIVISION] = {"a division by zero", "Have it test the divisor."},
        [ROUX_TRAP_CONVERSION] = {"a conversion of NaN to an integer", "Have it test for NaN."},
        [ROUX_TRAP_INDIRECT] = {"a call through a bad function pointer",
                                "The pointer must be to a function of just that type."},
        [ROUX_TRAP_ABORT] = {"unreachable code",
                             "That is how an abort, a panic or a failed assertion ends."},
        [ROUX_TRAP_STACK] = {"a stack overflow", "Look for endless recursion."},
        [ROUX_TRAP_TABLES] = {"tables that are too large", "They may take 64 MB in all."},
        [ROUX_TRAP_EXIT] = {"a call to exit", "Have it return a value."},
    };
    switch (trap) {
    case ROUX_TRAP_TIMEOUT:
        return roux_fail_as_endless(space->guarded.timeout_seconds, err);
    case ROUX_TRAP_MEMORY:
        roux_error_set(err, ROUX_ERROR_DATA, "it needs more than its %zu MB of memory",
                       (size_t)(space->max_bytes >> 20));
        return roux_error_hint(err, "Look for memory that it does not free, or raise the udf's "
                                    "\"memory\".");
    default:
        roux_error_set(err, ROUX_ERROR_DATA, "it trapped on %s", FAULTS[trap].fact);
        return roux_error_hint(err, "%s", FAULTS[trap].hint);
    }
}

static bool fail_on_trap(const RouxWasmSpace *space, RouxTrap trap, const RouxMonitor *monitor,
                         RouxError **err)
{
    if (trap == ROUX_TRAP_STOPPED)
        return roux_monitor_check(monitor, err) &&
               roux_error_set(err, ROUX_ERROR_CANCELLED, "cancelled");
    if (trap == ROUX_TRAP_NO_TIMER)
        return roux_error_errno(err, "cannot make a timer for it");
    g_autofree char *words = g_strstrip(g_strndup(space->words, space->words_length));
    g_autoptr(GString) shown = g_string_new(NULL);
    roux_append_printable(shown, words, strlen(words));
    if (trap == ROUX_TRAP_FAIL)
        return roux_error_set(err, ROUX_ERROR_DATA, "%s", shown->len ? shown->str : "it failed");
    RouxError *error = NULL;
    describe_trap(space, trap, &error);
    if (shown->len)
        error->detail = g_strconcat("It last printed: ", shown->str, NULL);
    return roux_error_take(err, error);
}

bool roux_wasm_instance_start(RouxWasmInstance *self, const RouxMonitor *monitor, RouxError **err)
{
    if (!roux_wasm_space_open(&self->space, self->code->instance_bytes, err))
        return false;
    self->n_calls = 0;
    RouxWasmJob job = {.loop = self->code->instantiate};
    RouxTrap trap = roux_guard_run(&self->space.guarded, &job, monitor);
    if (!trap)
        return true;
    RouxError *error = NULL;
    fail_on_trap(&self->space, trap, monitor, &error);
    roux_wasm_space_close(&self->space);
    if (error->code == ROUX_ERROR_DATA) /* no row is at fault */
        error->code = ROUX_ERROR_USAGE;
    roux_error_wrap(&error, "its module cannot start");
    return roux_error_take(err, error);
}

bool roux_wasm_run(RouxWasmInstance *self, RouxWasmJob *job, const RouxMonitor *monitor,
                   RouxError **err)
{
    RouxTrap trap;
    do {
        if (!self->space.guarded.memory && !roux_wasm_instance_start(self, monitor, err))
            return false;
        size_t first = job->row;
        job->stride = self->is_careful || job->end - first == 1 ? 1 : STRIDE_ROWS;
        self->space.words_length = 0;
        trap = roux_guard_run(&self->space.guarded, job, monitor);
        self->n_calls += job->row - first;
        /* A job that needs the memory always follows the one call that readied it. */
        self->was_worn_out = trap == ROUX_TRAP_MEMORY && self->n_calls > job->needs_memory;
        if (!trap)
            return true;
        roux_wasm_space_close(&self->space);
        self->is_careful = true;
    } while ((job->stride > 1 && trap != ROUX_TRAP_STOPPED) ||
             (self->was_worn_out && !job->needs_memory));
    return fail_on_trap(&self->space, trap, monitor, err);
}

bool roux_wasm_was_worn_out(const RouxWasmInstance *self)
{
    return self->was_worn_out;
}

uint8_t *roux_wasm_memory_at(const RouxWasmInstance *self, uint64_t address, uint64_t length)
{
    return roux_wasm_space_at(&self->space, address, length);
}
