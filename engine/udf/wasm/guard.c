#include "udf/wasm/guard.h"

#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

#include "base/monitor.h"

enum {
    TICK_MS = 20,
    STACK_BYTES = 4 << 20,
    STACK_MARGIN_BYTES = 256 << 10, /* for one more frame, and a signal handler */
    NEAR_BYTES = 16 << 20,
};

typedef struct {
    RouxGuarded *volatile running; /* NULL between jobs */
    const volatile RouxWasmJob *job;
    const RouxMonitor *monitor;
    sigjmp_buf escape;
    uint64_t n_jobs;

    /* The timer is set for one tick at a time, so that an idle thread gets no signals. */
    volatile sig_atomic_t is_ticking;
    bool has_timer;
    timer_t timer;
    uintptr_t stack_floor;

    /* What the last tick saw, and for how long it has been so. */
    uint64_t seen_n_jobs;
    size_t seen_row;
    int64_t stuck_ms;
} Thread;

/* A signal handler has no argument by which to reach these. In a library loaded by dlopen, any
 * other TLS model may call malloc when a handler first reads `thread`. */
static _Thread_local Thread thread __attribute__((tls_model("initial-exec")));
static struct sigaction earlier_fault_action, earlier_tick_action;

RouxGuarded *roux_guard_running(void)
{
    return thread.running;
}

void roux_guard_trap(RouxTrap trap)
{
    thread.running = NULL;
    siglongjmp(thread.escape, trap);
}

static bool is_near(uintptr_t offset, uintptr_t address)
{
    return offset >= address - NEAR_BYTES && offset < address + NEAR_BYTES;
}

/* Deals with a signal that is not the guard's as the program would have. */
static void pass_on(const struct sigaction *earlier, int number, siginfo_t *info, void *context)
{
    bool is_fault = number == SIGSEGV && info->si_code > 0;
    if (earlier->sa_handler == SIG_IGN && !is_fault)
        return;
    if (earlier->sa_handler == SIG_DFL || earlier->sa_handler == SIG_IGN) {
        sigaction(number, earlier, NULL);
        if (!is_fault) /* which comes again on return */
            raise(number);
    } else if (earlier->sa_flags & SA_SIGINFO) {
        earlier->sa_sigaction(number, info, context);
    } else {
        earlier->sa_handler(number);
    }
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    const RouxGuarded *running = thread.running;
    uintptr_t offset = running ? (uintptr_t)info->si_addr - (uintptr_t)running->memory : SIZE_MAX;
    if (offset < ROUX_WASM_REACH_BYTES)
        roux_guard_trap(is_near(offset, UINT32_MAX)      ? ROUX_TRAP_BELOW_ZERO
                        : is_near(offset, ROUX_NO_FIELD) ? ROUX_TRAP_NO_FIELD
                                                         : ROUX_TRAP_BOUNDS);
    pass_on(&earlier_fault_action, number, info, context);
}

static void await_tick(void)
{
    thread.is_ticking = true;
    timer_settime(thread.timer, 0, &(struct itimerspec){.it_value.tv_nsec = TICK_MS * 1000000L},
                  NULL);
}

static void on_tick(int number, siginfo_t *info, void *context)
{
    if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &thread) {
        pass_on(&earlier_tick_action, number, info, context);
        return;
    }
    thread.is_ticking = false;
    if (!thread.running)
        return;
    bool is_stuck = thread.seen_n_jobs == thread.n_jobs && thread.seen_row == thread.job->row;
    thread.stuck_ms = is_stuck ? thread.stuck_ms + TICK_MS : 0;
    thread.seen_n_jobs = thread.n_jobs;
    thread.seen_row = thread.job->row;
    if (roux_monitor_must_stop(thread.monitor))
        roux_guard_trap(ROUX_TRAP_STOPPED);
    if (thread.job->stride > 1 ? is_stuck
                               : (double)thread.stuck_ms >= thread.running->timeout_seconds * 1000)
        roux_guard_trap(ROUX_TRAP_TIMEOUT);
    await_tick();
}

/* With SA_NODEFER, a jump out of a handler has no signal mask to restore. */
static void install_handlers(void)
{
    struct sigaction fault = {.sa_sigaction = on_fault,
                              .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
    struct sigaction tick = {.sa_sigaction = on_tick,
                             .sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART};
    sigaction(SIGSEGV, &fault, &earlier_fault_action);
    sigaction(SIGVTALRM, &tick, &earlier_tick_action);
}

static void delete_timer(void *ended)
{
    timer_delete(((Thread *)ended)->timer);
}

static uintptr_t find_stack_floor(void)
{
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    return MAX((uintptr_t)__builtin_frame_address(0) - STACK_BYTES,
               (uintptr_t)lowest + STACK_MARGIN_BYTES);
}

static bool set_up_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static GPrivate at_exit = G_PRIVATE_INIT(delete_timer);
    pthread_once(&once, install_handlers);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SIGVTALRM,
                             .sigev_value.sival_ptr = &thread};
    event._sigev_un._tid = gettid();
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &thread.timer) != 0)
        return false;
    g_private_set(&at_exit, &thread);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGSEGV);
    sigaddset(&signals, SIGVTALRM);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    thread.stack_floor = find_stack_floor();
    return thread.has_timer = true;
}

RouxTrap roux_guard_run(RouxGuarded *guarded, RouxWasmJob *job, const RouxMonitor *monitor)
{
    if (!thread.has_timer && !set_up_thread())
        return ROUX_TRAP_NO_TIMER;
    int trap = sigsetjmp(thread.escape, false);
    if (trap)
        return trap;
    guarded->guest->stack_floor = thread.stack_floor;
    thread.job = job;
    thread.monitor = monitor;
    thread.n_jobs++;
    atomic_signal_fence(memory_order_seq_cst);
    thread.running = guarded;
    if (!thread.is_ticking)
        await_tick();
    job->loop(guarded->guest, job);
    thread.running = NULL;
    return ROUX_TRAP_NONE;
}
