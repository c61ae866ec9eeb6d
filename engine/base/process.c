#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/monitor.h"

enum {
    CLOSING_TICK_MS = 5, /* once it has closed its messages, it is about to end */
    PIPE_BYTES = 64 << 10,
};

typedef struct {
    const RouxProcess *process;
    GPid pid;
    int messages_fd; /* -1 past their end */
    GString *line;
    GString *complaint; /* its messages from the last "error: " on */
} Child;

static void hear_line(Child *child)
{
    static const char label[] = "error: ";
    const RouxProcess *process = child->process;
    const char *line = child->line->str;
    if (process->on_line)
        process->on_line(process->data, line);
    if (g_str_has_prefix(line, label))
        g_string_assign(child->complaint, line + strlen(label));
    else if (child->complaint->len && child->complaint->len < PIPE_BYTES)
        g_string_append_printf(child->complaint, "\n%s", line);
    g_string_truncate(child->line, 0);
}

/* One read takes all that the pipe can hold. */
static void relay_messages(Child *child, int timeout_ms)
{
    struct pollfd messages = {.fd = child->messages_fd, .events = POLLIN};
    if (poll(&messages, 1, timeout_ms) <= 0)
        return;
    char bytes[PIPE_BYTES];
    ssize_t length = read(child->messages_fd, bytes, sizeof bytes);
    for (ssize_t i = 0; i < length; i++) {
        if (bytes[i] != '\n')
            g_string_append_c(child->line, bytes[i]);
        if (bytes[i] == '\n' || child->line->len >= PIPE_BYTES)
            hear_line(child);
    }
    if (length == 0) {
        close(child->messages_fd);
        child->messages_fd = -1;
    }
}

/* It is left unreaped, so that its number cannot pass to another process group. */
static bool has_ended(const Child *child)
{
    siginfo_t info = {0};
    return waitid(P_PID, child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static bool wait_for_end(Child *child, const RouxProcess *terms, RouxError **err)
{
    RouxMonitor clock = {0};
    roux_monitor_start_timeout(&clock, terms->timeout_seconds);
    while (!has_ended(child)) {
        if (terms->may_go_on && !terms->may_go_on(terms->data, err))
            return false;
        if (!roux_monitor_check(&clock, NULL))
            return roux_error_set(err, ROUX_ERROR_TIMEOUT, "stopped at its timeout of %g s",
                                  terms->timeout_seconds);
        relay_messages(child, child->messages_fd < 0 ? CLOSING_TICK_MS : ROUX_POLL_MS);
    }
    return true;
}

static void stop(Child *child)
{
    double grace_seconds = child->process->grace_seconds;
    if (grace_seconds > 0) {
        kill(-child->pid, SIGTERM);
        wait_for_end(child, &(RouxProcess){.timeout_seconds = grace_seconds}, NULL);
    }
    kill(-child->pid, SIGKILL);
}

static int reap(Child *child)
{
    int status = 0;
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    relay_messages(child, 0);
    if (child->line->len)
        hear_line(child);
    if (child->messages_fd >= 0)
        close(child->messages_fd);
    return status;
}

/* Runs between fork and exec. */
static void tie_to_parent(void *parent)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != *(const pid_t *)parent)
        _exit(EXIT_FAILURE);
}

static bool start(Child *child, RouxError **err)
{
    const RouxProcess *process = child->process;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return roux_error_errno(err, "cannot make a pipe");
    pid_t parent = getpid();
    GError *error = NULL;
    bool started = g_spawn_async_with_fds(
        process->dir, (char **)process->argv, process->environment,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH, tie_to_parent, &parent, &child->pid,
        process->input_fd, process->output_fd < 0 ? ends[1] : process->output_fd, ends[1], &error);
    close(ends[1]);
    child->messages_fd = ends[0];
    if (started)
        return true;
    close(ends[0]);
    return roux_error_take_glib(err, ROUX_ERROR_IO, error);
}

static bool explain(const Child *child, int status, RouxError **err)
{
    if (WIFSIGNALED(status))
        return roux_error_set(err, ROUX_ERROR_IO, "the process was killed by signal %d (%s)",
                              WTERMSIG(status), g_strsignal(WTERMSIG(status)));
    if (child->complaint->len)
        return roux_error_set(err, ROUX_ERROR_SCRIPT, "%s", child->complaint->str);
    return roux_error_set(err, ROUX_ERROR_SCRIPT, "the process exited with status %d",
                          WEXITSTATUS(status));
}

bool roux_process_run(const RouxProcess *process, RouxError **err)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) complaint = g_string_new(NULL);
    Child child = {.process = process, .line = line, .complaint = complaint};
    if (!start(&child, err))
        return false;
    g_autoptr(RouxError) overdue = NULL;
    if (!wait_for_end(&child, process, &overdue))
        stop(&child);
    int status = reap(&child);
    if (status == 0)
        return true;
    return overdue ? roux_error_take(err, g_steal_pointer(&overdue)) : explain(&child, status, err);
}

int roux_memory_file_open(const char *content, RouxError **err)
{
    int fd = memfd_create("roux", MFD_CLOEXEC);
    if (fd >= 0 && fd <= STDERR_FILENO) { /* which was closed; a child would not get this one */
        int standard = fd;
        fd = fcntl(standard, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(standard);
    }
    ssize_t length = (ssize_t)strlen(content);
    if (fd >= 0 && pwrite(fd, content, length, 0) == length)
        return fd;
    roux_error_errno(err, "cannot make a file in memory");
    if (fd >= 0)
        close(fd);
    return -1;
}
