/* The life of a Lua cell's process. */
#include "notebook/lua_child.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/confine.h"
#include "base/monitor.h"
#include "notebook/lua_cell.h"

enum { MAX_ERROR_BYTES = 4096, SPARE_CPU_SECONDS = 5 };

/* A script's strings are any bytes, of any length. NULL stays NULL. */
static json_t *text_to_json(const char *bytes, size_t max_bytes)
{
    if (!bytes)
        return NULL;
    size_t length = strnlen(bytes, max_bytes);
    g_autofree char *valid = g_utf8_make_valid(bytes, (gssize)length);
    return json_sprintf("%s%s", valid, bytes[length] ? "..." : "");
}

static void tell(const char *kind, json_t *news)
{
    roux_message_send_take(STDOUT_FILENO, json_pack("{so}", kind, news), NULL, NULL);
}

static void send_printed(void *data, G_GNUC_UNUSED RouxSay kind, const char *line)
{
    RouxLuaChild *child = data;
    if (child->n_printed_lines > ROUX_PRINTED_LINES)
        return;
    if (child->n_printed_lines++ < ROUX_PRINTED_LINES &&
        child->n_printed_bytes < ROUX_PRINTED_BYTES) {
        tell("printed", text_to_json(line, ROUX_PRINTED_BYTES - child->n_printed_bytes));
        child->n_printed_bytes += strlen(line);
        return;
    }
    tell("printed", json_sprintf("(the rest is left out: a cell prints at most %d lines, or "
                                 "%d KB)",
                                 ROUX_PRINTED_LINES, ROUX_PRINTED_BYTES >> 10));
    child->n_printed_lines = ROUX_PRINTED_LINES + 1;
}

static bool send_error(RouxError *error)
{
    const RouxError *root = roux_error_root(error);
    g_autoptr(GString) message = g_string_new(NULL);
    roux_error_print_message(message, error);
    json_t *head = json_pack("{so si so* sI}", "error", text_to_json(message->str, MAX_ERROR_BYTES),
                             "code", root->code, "hint", text_to_json(root->hint, MAX_ERROR_BYTES),
                             "line", (json_int_t)root->line);
    return roux_message_send_take(STDOUT_FILENO, head, NULL, NULL);
}

/* The sandbox keeps the exact limits, and can name a line. These stand behind it, and leave room
 * for what it does not count: a column in the making, and the result on its way out. */
static bool lock_in(double timeout_seconds, size_t memory_mb, RouxError **err)
{
    g_random_int(); /* GLib seeds itself from a file, the first time */
    RouxAllowance allowance = {
        .heap_mb = 2 * memory_mb + ROUX_HELD_MB,
        .output_mb = ROUX_ANSWER_MB,
        .cpu_seconds = (size_t)timeout_seconds + SPARE_CPU_SECONDS,
    };
    if (!roux_confine_resources(allowance, err))
        return false;
    if (!roux_confine_system_calls(NULL))
        tell("unfiltered", json_true());
    return true;
}

static bool run_request(RouxLuaChild *child, json_t *request, RouxError **err)
{
    RouxSource script;
    int line, memory_mb;
    double timeout_seconds;
    if (json_unpack(request, "{ss ss si sF si so ss so so}", "text", &script.text, "file",
                    &script.file, "line", &line, "timeout", &timeout_seconds, "memory", &memory_mb,
                    "variables", &child->variables, "name", &child->name, "cells", &child->cells,
                    "datasets", &child->datasets) != 0)
        return roux_error_set(err, ROUX_ERROR_USAGE, "the process was given no cell to run");
    script.line = line;

    g_autofree char *memory_hint =
        g_strdup_printf("Raise the limit on the cell's fence, as in memory=%d, or leave large work "
                        "to a SQL cell.",
                        2 * memory_mb);
    RouxMonitor monitor = {.say = send_printed, .data = child};
    RouxSandboxSettings settings = {
        .monitor = &monitor,
        .max_mb = (size_t)memory_mb,
        .memory_hint = memory_hint,
        .set_up = roux_lua_child_set_up,
        .finish = roux_lua_child_answer,
        .data = child,
    };
    roux_monitor_start_timeout(&monitor, timeout_seconds);
    return lock_in(timeout_seconds, settings.max_mb, err) &&
           roux_sandbox_run(&settings, script, err);
}

static bool serve(RouxError **err)
{
    g_auto(RouxMailbox) mailbox = {0};
    if (!roux_mailbox_open(&mailbox, STDIN_FILENO, err))
        return false;
    g_autoptr(RouxMessage) request = roux_mailbox_next(&mailbox);
    g_autoptr(GHashTable) read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    RouxLuaChild child = {.inputs = mailbox, .variables_read = read};
    return run_request(&child, request ? request->head : NULL, err);
}

void roux_lua_cell_serve_if_asked(int argc, char **argv)
{
    if (argc != 2 || !g_str_equal(argv[1], ROUX_LUA_CHILD_FLAG))
        return;
    prctl(PR_SET_NAME, "roux-lua-cell");
    /* Out of memory, Jansson would leave out part of a value; GLib ends the process. */
    json_set_alloc_funcs(g_malloc, g_free);
    RouxError *error = NULL;
    bool answered = serve(&error) || send_error(error);
    _exit(answered ? EXIT_SUCCESS : EXIT_FAILURE); /* exit handlers could no longer do their work */
}
