#include "schedule/child.h"

#include <unistd.h>

#include "base/process.h"

/* More than a build gives a recipe that will not stop. */
enum { GRACE_SECONDS = 8 };

static void log_line(const void *data, const char *line)
{
    const RouxChild *child = data;
    child->settings->log(child->settings->data, child->schedule, false, line);
}

static bool is_still_wanted(const void *data, RouxError **err)
{
    const RouxChild *child = data;
    const atomic_bool *interrupted = child->settings->interrupted;
    if ((interrupted && *interrupted) || (child->is_moot && child->is_moot(child->data)))
        return roux_error_set(err, ROUX_ERROR_CANCELLED, "cancelled");
    return true;
}

static RouxProcess process_of(const RouxChild *child, const char *const *argv)
{
    return (RouxProcess){
        .argv = argv,
        .input_fd = -1,
        .output_fd = -1,
        .timeout_seconds = child->timeout_seconds,
        .grace_seconds = child->is_moot ? 0 : GRACE_SECONDS,
        .on_line = child->schedule ? log_line : NULL,
        .data = child,
    };
}

char **roux_child_command(const RouxSchedulerSettings *settings, const char *const *arguments)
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
    int fd = roux_memory_file_open("", err);
    if (fd < 0)
        return false;
    g_auto(GStrv) argv = roux_child_command(child.settings, arguments);
    RouxProcess process = process_of(&child, (const char *const *)argv);
    process.output_fd = fd;
    process.may_go_on = is_still_wanted;
    bool ran = roux_process_run(&process, err);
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
    int fd = roux_memory_file_open(input, err);
    if (fd < 0)
        return false;
    RouxProcess process = process_of(&child, argv);
    process.dir = child.settings->dir;
    process.input_fd = fd;
    bool ran = roux_process_run(&process, err);
    close(fd);
    return ran;
}
