#include "notebook/lua_cell.h"

#include <string.h>
#include <unistd.h>

#include "base/duration.h"
#include "base/number.h"
#include "base/process.h"
#include "notebook/lua_message.h"
#include "notebook/lua_reply.h"
#include "script/globals.h"

enum {
    DEFAULT_SECONDS = 15,
    DEFAULT_MB = 512,
    MAX_GB = 16,   /* keeps a frame below 2^31 rows */
    LATE_MS = 500, /* in which a child that is not stuck stops itself, and names the line */
};

typedef struct {
    double seconds;
    int mb;
} Limits;

static bool parse_memory(const char *text, int *mb, RouxError **err)
{
    static const char *const megabytes[] = {"", "m", "mb", "mib", NULL};
    static const char *const gigabytes[] = {"g", "gb", "gib", NULL};
    size_t length = strspn(text, G_CSET_DIGITS ".");
    g_autofree char *unit = g_strstrip(g_ascii_strdown(text + length, -1));
    int scale = g_strv_contains(gigabytes, unit) ? 1024 : g_strv_contains(megabytes, unit);
    double count;
    if (roux_double_parse(text, length, &count) && count * scale >= 1 &&
        count * scale <= MAX_GB * 1024) {
        *mb = (int)(count * scale);
        return true;
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "the value is not a size from 1 MB to %d GB", MAX_GB);
    return roux_error_hint(err, "Give megabytes, as in memory=2048, or a unit, as in memory=2GB.");
}

static bool read_limits(const RouxCell *cell, Limits *limits, RouxError **err)
{
    *limits = (Limits){DEFAULT_SECONDS, DEFAULT_MB};
    const json_t *timeout = json_object_get(cell->options, "timeout");
    const char *memory = json_string_value(json_object_get(cell->options, "memory"));
    if (timeout && !roux_duration_from_json(timeout, &limits->seconds, err))
        roux_error_wrap(err, "option \"timeout\"");
    else if (memory && !parse_memory(memory, &limits->mb, err))
        roux_error_wrap(err, "option \"memory\"");
    else
        return true;
    return roux_cell_blame(cell, -1, err);
}

static int compare_places(const void *a, const void *b)
{
    size_t first = (*(const RouxCell *const *)a)->index;
    size_t second = (*(const RouxCell *const *)b)->index;
    return (first > second) - (first < second);
}

GPtrArray *roux_lua_cell_inputs(const RouxNotebook *notebook, const RouxCell *cell, RouxError **err)
{
    Limits limits;
    if (!read_limits(cell, &limits, err)) /* so that a slip shows before anything runs */
        return NULL;
    GPtrArray *inputs = roux_script_globals(cell->source, notebook->cells_by_name, err);
    if (!inputs) {
        roux_cell_blame(cell, -1, err);
        return NULL;
    }
    g_ptr_array_remove(inputs, (void *)cell);
    g_ptr_array_sort(inputs, compare_places);
    return inputs;
}

static json_t *other_cells(const RouxLuaCall *call)
{
    json_t *names = json_array();
    for (size_t i = 0; call->notebook && i < call->notebook->cells->len; i++) {
        const RouxCell *cell = call->notebook->cells->pdata[i];
        if (cell != call->cell)
            json_array_append_new(names, json_string(cell->name));
    }
    return names;
}

static json_t *datasets(const RouxFlow *flow)
{
    json_t *names = json_array();
    for (size_t i = 0; flow && i < flow->datasets->len; i++) {
        const RouxDataset *dataset = flow->datasets->pdata[i];
        json_array_append_new(names, json_string(dataset->name));
    }
    return names;
}

static bool send_input(int fd, const RouxCellInput *input, RouxError **err)
{
    const RouxResult *result = input->result;
    if (result->chart) {
        roux_error_set(err, ROUX_ERROR_USAGE, "cell \"%s\" is a chart, which is not data",
                       input->name);
        return roux_error_hint(err, "Name the cell that it draws.");
    }
    json_t *head = json_pack("{ss sO?}", "name", input->name, "value", result->value);
    return roux_message_send_take(fd, head, result->rows ? &result->rows->batch : NULL, err) ||
           roux_error_wrap(err, "input \"%s\"", input->name);
}

static bool send_request(int fd, const RouxLuaCall *call, Limits limits, RouxError **err)
{
    const RouxSource *script = &call->cell->source;
    g_autofree char *file = g_utf8_make_valid(script->file, -1);
    json_t *variables = call->variables ? json_incref((json_t *)call->variables) : json_object();
    json_t *head = json_pack("{ss ss si sf si so ss so so}", "text", script->text, "file", file,
                             "line", (int)script->line, "timeout", limits.seconds, "memory",
                             limits.mb, "variables", variables, "name", call->cell->name, "cells",
                             other_cells(call), "datasets", datasets(call->flow));
    bool sent = roux_message_send_take(fd, head, NULL, err);
    for (size_t i = 0; sent && i < call->n_inputs; i++)
        sent = send_input(fd, &call->inputs[i], err);
    return sent;
}

static bool check_monitor(const void *monitor, RouxError **err)
{
    return roux_monitor_check(monitor, err);
}

/* A fork alone would hold a copy of every secret and connection that this process has. */
static bool run_child(const RouxLuaCall *call, int request_fd, int reply_fd, Limits limits,
                      RouxError **err)
{
    const char *program = call->flow ? call->flow->program : NULL;
    if (program && !g_file_test(program, G_FILE_TEST_IS_EXECUTABLE)) {
        roux_error_set(err, ROUX_ERROR_NOT_FOUND, "Lua cells run in roux, which is not at %s",
                       program);
        return roux_error_hint(err, "Install it there, or set `program` in RouxOpenOptions.");
    }
    /* Without this one variable, the program might not start. */
    const char *libraries = g_getenv("LD_LIBRARY_PATH");
    g_autofree char *setting = libraries ? g_strconcat("LD_LIBRARY_PATH=", libraries, NULL) : NULL;
    RouxProcess process = {
        .argv =
            (const char *const[]){program ? program : "/proc/self/exe", ROUX_LUA_CHILD_FLAG, NULL},
        .environment = (char *[]){setting, NULL},
        .input_fd = request_fd,
        .output_fd = reply_fd,
        .timeout_seconds = limits.seconds + LATE_MS / 1000.0,
        .may_go_on = check_monitor,
        .data = call->monitor,
    };
    if (roux_process_run(&process, err))
        return true;
    if ((*err)->code == ROUX_ERROR_IO)
        roux_error_hint(err,
                        "If it ran out of memory, raise the limit on the cell's fence, as in "
                        "memory=%d.",
                        2 * limits.mb);
    return false;
}

/* The same words, whether the child stopped itself or was killed. */
static void explain_timeout(RouxError *error, Limits limits)
{
    g_free(error->message);
    g_free(error->hint);
    error->message = g_strdup_printf("stopped at its time limit of %g s", limits.seconds);
    error->hint = g_strdup_printf("If it needs longer, say so on its fence, as in timeout=%.0fm.",
                                  limits.seconds / 30 + 1);
}

static RouxResult *converse(const RouxLuaCall *call, int request_fd, int reply_fd, RouxError **err)
{
    Limits limits;
    if (!read_limits(call->cell, &limits, err) || !send_request(request_fd, call, limits, err))
        return NULL;
    RouxError *error = NULL;
    run_child(call, request_fd, reply_fd, limits, &error);
    RouxResult *result = roux_lua_reply_read(call, reply_fd, &error);
    if (result)
        return result;
    if (error->code == ROUX_ERROR_TIMEOUT && roux_monitor_check(call->monitor, NULL))
        explain_timeout(error, limits);
    roux_error_take(err, error);
    return NULL;
}

RouxResult *roux_lua_cell_run(const RouxLuaCall *call, RouxError **err)
{
    int request_fd = roux_memory_file_open("", err);
    int reply_fd = request_fd < 0 ? -1 : roux_memory_file_open("", err);
    RouxResult *result = reply_fd < 0 ? NULL : converse(call, request_fd, reply_fd, err);
    if (request_fd >= 0)
        close(request_fd);
    if (reply_fd >= 0)
        close(reply_fd);
    if (!result)
        roux_cell_blame(call->cell, -1, err);
    return result;
}
