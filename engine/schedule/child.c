#include "schedule/child.h"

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
    TICK_MS = 50,
    CLOSING_TICK_MS = 5, /* once it has closed its messages, it is about to end */
    GRACE_SECONDS = 8,   /* more than a build gives a recipe that will not stop */
    PIPE_BYTES = 64 << 10,
};

typedef struct {
    RouxChild child;
    const char *const *argv;
    const char *dir;
    const atomic_bool *interrupted; /* may be NULL */
    int input_fd, output_fd;        /* -1: no input; output among the messages */

    GPid pid;
    int messages_fd; /* -1 past their end */
    GString *line;
    GString *complaint; /* its messages from the last "error: " on */
} Process;

static void hear_line(Process *process)
{
    static const char label[] = "error: ";
    const RouxChild *child = &process->child;
    const char *line = process->line->str;
    if (child->schedule)
        child->settings->log(child->settings->data, child->schedule, false, line);
    if (g_str_has_prefix(line, label))
        g_string_assign(process->complaint, line + strlen(label));
    else if (process->complaint->len && process->complaint->len < PIPE_BYTES)
        g_string_append_printf(process->complaint, "\n%s", line);
    g_string_truncate(process->line, 0);
}

/* One read takes all that the pipe can hold. */
static void relay_messages(Process *process, int timeout_ms)
{
    struct pollfd messages = {.fd = process->messages_fd, .events = POLLIN};
    if (poll(&messages, 1, timeout_ms) <= 0)
        return;
    char bytes[PIPE_BYTES];
    ssize_t length = read(process->messages_fd, bytes, sizeof bytes);
    for (ssize_t i = 0; i < length; i++) {
        if (bytes[i] != '\n')
            g_string_append_c(process->line, bytes[i]);
        if (bytes[i] == '\n' || process->line->len >= PIPE_BYTES)
            hear_line(process);
    }
    if (length == 0) {
        close(process->messages_fd);
        process->messages_fd = -1;
    }
}

/* It is left unreaped, so that its number cannot pass to another process group. */
static bool has_ended(const Process *process)
{
    siginfo_t info = {0};
    return waitid(P_PID, process->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static bool wait_for_end(Process *process, double seconds, const atomic_bool *interrupted,
                         RouxError **err)
{
    RouxMonitor monitor = {.interrupted = interrupted};
    roux_monitor_start_timeout(&monitor, seconds);
    while (!has_ended(process)) {
        if (!roux_monitor_check(&monitor, err))
            return false;
        if (process->child.is_moot && process->child.is_moot(process->child.data))
            return roux_error_set(err, ROUX_ERROR_CANCELLED, "cancelled");
        relay_messages(process, process->messages_fd < 0 ? CLOSING_TICK_MS : TICK_MS);
    }
    return true;
}

static void stop(Process *process)
{
    if (!process->child.is_moot) {
        kill(-process->pid, SIGTERM);
        wait_for_end(process, GRACE_SECONDS, NULL, NULL);
    }
    kill(-process->pid, SIGKILL);
}

static int reap(Process *process)
{
    int status = 0;
    while (waitpid(process->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    relay_messages(process, 0);
    if (process->line->len)
        hear_line(process);
    if (process->messages_fd >= 0)
        close(process->messages_fd);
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

static bool start(Process *process, RouxError **err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return roux_error_errno(err, "cannot make a pipe");
    pid_t parent = getpid();
    GError *error = NULL;
    bool started = g_spawn_async_with_fds(
        process->dir, (char **)process->argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH,
        tie_to_parent, &parent, &process->pid, process->input_fd,
        process->output_fd < 0 ? ends[1] : process->output_fd, ends[1], &error);
    close(ends[1]);
    process->messages_fd = ends[0];
    if (started)
        return true;
    close(ends[0]);
    return roux_error_take_glib(err, ROUX_ERROR_IO, error);
}

static bool explain(const Process *process, int status, RouxError **err)
{
    if (WIFSIGNALED(status))
        return roux_error_set(err, ROUX_ERROR_IO, "the process was killed by signal %d (%s)",
                              WTERMSIG(status), g_strsignal(WTERMSIG(status)));
    if (process->complaint->len)
        return roux_error_set(err, ROUX_ERROR_SCRIPT, "%s", process->complaint->str);
    return roux_error_set(err, ROUX_ERROR_SCRIPT, "the process exited with status %d",
                          WEXITSTATUS(status));
}

static bool run(Process process, RouxError **err)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GString) complaint = g_string_new(NULL);
    process.line = line;
    process.complaint = complaint;
    if (!start(&process, err))
        return false;
    g_autoptr(RouxError) overdue = NULL;
    if (!wait_for_end(&process, process.child.timeout_seconds, process.interrupted, &overdue)) {
        g_clear_pointer(&overdue->hint, g_free); /* which speaks of a recipe */
        stop(&process);
    }
    int status = reap(&process);
    if (status == 0)
        return true;
    return overdue ? roux_error_take(err, g_steal_pointer(&overdue))
                   : explain(&process, status, err);
}

/* Unlike a pipe, it never makes either side wait for the other. -1 on failure. */
static int open_memory_file(const char *content, RouxError **err)
{
    int fd = memfd_create("roux", MFD_CLOEXEC);
    ssize_t length = (ssize_t)strlen(content);
    if (fd >= 0 && pwrite(fd, content, length, 0) == length)
        return fd;
    roux_error_errno(err, "cannot make a file in memory");
    if (fd >= 0)
        close(fd);
    return -1;
}

static char **roux_command(const RouxSchedulerSettings *settings, const char *const *arguments)
{
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, settings->program, "-C", settings->dir, NULL);
    for (char *const *override = settings->overrides; override && *override; override++)
        g_strv_builder_add_many(argv, "--var", *override, NULL);
    g_strv_builder_addv(argv, (const char **)arguments);
    return g_strv_builder_end(argv);
}

bool roux_child_run_roux(RouxChild child, const char *const *arguments, json_t **output,
                         RouxError **err)
{
    *output = NULL;
    int fd = open_memory_file("", err);
    if (fd < 0)
        return false;
    g_auto(GStrv) argv = roux_command(child.settings, arguments);
    bool ran =
        run((Process){child, (const char *const *)argv, .interrupted = child.settings->interrupted,
                      .input_fd = -1, .output_fd = fd},
            err);
    g_autoptr(GMappedFile) printed = g_mapped_file_new_from_fd(fd, false, NULL);
    if (printed)
        *output = json_loadb(g_mapped_file_get_contents(printed), g_mapped_file_get_length(printed),
                             0, NULL);
    close(fd);
    return ran && (*output || roux_error_set(err, ROUX_ERROR_IO, "the process printed no result"));
}

bool roux_child_run_command(RouxChild child, const char *const *argv, const char *input,
                            RouxError **err)
{
    int fd = open_memory_file(input, err);
    if (fd < 0)
        return false;
    bool ran =
        run((Process){child, argv, child.settings->dir, .input_fd = fd, .output_fd = -1}, err);
    close(fd);
    return ran;
}
