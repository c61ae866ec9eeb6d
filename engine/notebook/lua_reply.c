#include "notebook/lua_reply.h"

#include <string.h>

#include "base/monitor.h"
#include "base/packed.h"
#include "notebook/chart.h"
#include "notebook/lua_message.h"

/* More than an honest child sends. Mending a byte that is not UTF-8 makes it three. */
enum {
    MAX_MESSAGES = 2 * (ROUX_PRINTED_LINES + ROUX_NAMED_VARIABLES),
    MAX_PRINTED_BYTES = 4 * ROUX_PRINTED_BYTES,
};

static const char *text_of(const RouxMessage *message, const char *key)
{
    return json_string_value(json_object_get(message->head, key));
}

/* Returns the message after those that tell of the script's progress; NULL if there is none. */
static RouxMessage *follow(const RouxLuaCall *call, RouxMailbox *mailbox, GString *printed)
{
    for (int i = 0; i < MAX_MESSAGES; i++) {
        g_autoptr(RouxMessage) message = roux_mailbox_next(mailbox);
        if (!message)
            break;
        const char *line = text_of(message, "printed");
        json_t *variable = json_object_get(message->head, "variable");
        if (line && printed->len + strlen(line) < MAX_PRINTED_BYTES)
            g_string_append_printf(printed, "%s\n", line);
        else if (json_is_string(variable) || json_is_null(variable))
            json_array_append(call->variables_read, variable);
        else if (json_object_get(message->head, "unfiltered"))
            roux_monitor_notice(call->monitor, "this system has no seccomp, so a Lua cell is held "
                                               "only by its sandbox and by resource limits");
        else
            return g_steal_pointer(&message);
    }
    return NULL;
}

/* At the message's line, if the cell has such a line. */
static void blame(const RouxCell *cell, const RouxMessage *message, RouxError **err)
{
    json_int_t line = json_integer_value(json_object_get(message->head, "line"));
    if (line >= cell->source.line && line <= roux_cell_end_line(cell))
        roux_error_at(err, cell->source.file, (long)line);
}

/* Other codes would steer the caller, as into trying again. */
static RouxErrorCode code_of(const RouxMessage *message)
{
    json_int_t code = json_integer_value(json_object_get(message->head, "code"));
    bool is_a_cells = code == ROUX_ERROR_USAGE || code == ROUX_ERROR_DATA ||
                      code == ROUX_ERROR_LIMIT || code == ROUX_ERROR_TIMEOUT;
    return is_a_cells ? (RouxErrorCode)code : ROUX_ERROR_SCRIPT;
}

static bool is_answer(const RouxMessage *message)
{
    if (message->schema)
        return message->rows.n_rows <= ROUX_HELD_ROWS && roux_batch_is_valid(&message->rows);
    return text_of(message, "error") || json_object_get(message->head, "chart") ||
           json_object_get(message->head, "value");
}

static RouxResult *result_of(const RouxMessage *answer, RouxError **err)
{
    if (text_of(answer, "error")) {
        roux_error_set(err, code_of(answer), "%s", text_of(answer, "error"));
        if (text_of(answer, "hint"))
            roux_error_hint(err, "%s", text_of(answer, "hint"));
        return NULL;
    }
    const RouxBatch *rows = answer->schema ? &answer->rows : NULL;
    const json_t *spec = json_object_get(answer->head, "chart");
    if (spec)
        return roux_chart_new(spec, rows, err);
    if (rows)
        return roux_result_of_rows(rows, err);
    RouxResult *result = roux_result_new();
    result->value = json_incref(json_object_get(answer->head, "value"));
    return result;
}

static void pass_on(RouxMonitor *monitor, char *printed)
{
    for (char *end; (end = strchr(printed, '\n')); printed = end + 1) {
        *end = '\0';
        roux_monitor_print(monitor, printed);
    }
}

RouxResult *roux_lua_reply_read(const RouxLuaCall *call, int fd, RouxError **err)
{
    g_auto(RouxMailbox) mailbox = {0};
    if (!roux_mailbox_open(&mailbox, fd, err))
        return NULL;
    g_autoptr(GString) printed = g_string_new(NULL);
    bool fits = mailbox.n_left <= (size_t)ROUX_ANSWER_MB << 20;
    g_autoptr(RouxMessage) answer = fits ? follow(call, &mailbox, printed) : NULL;
    RouxResult *result = NULL;
    if (*err || !answer || !is_answer(answer))
        roux_error_set(err, ROUX_ERROR_IO, "its process gave an answer that Roux cannot read");
    else if (!(result = result_of(answer, err)))
        blame(call->cell, answer, err);

    if (!result)
        pass_on(call->monitor, printed->str);
    else if (printed->len)
        result->printed = g_strdup(printed->str);
    return result;
}
