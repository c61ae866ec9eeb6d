/* roux notebook show */
#include "base/calendar.h"
#include "cli/notebook.h"
#include "cli/terminal.h"

static char *describe_age(const RouxNotebookCli *self, const RouxResult *result, bool is_outdated)
{
    g_autofree char *age = roux_result_age(result, self->cli->now_us);
    g_autoptr(json_t) instant = roux_instant_to_json(result->at_us);
    g_autofree char *caveat = roux_result_caveat(result);
    return g_strdup_printf("snapshot from %s (%s)%s%s", age, json_string_value(instant), caveat,
                           is_outdated ? "; it is out of date" : "");
}

static bool show_one(RouxNotebookCli *self, RouxError **err)
{
    bool is_outdated;
    g_autoptr(RouxResult) result =
        roux_refresh_load(self->refresh, self->viewer, self->cell, &is_outdated, err);
    if (!result)
        return false;
    g_autofree char *age = describe_age(self, result, is_outdated);
    roux_print_said(NULL, ROUX_SAY_NOTICE, age);
    if (!self->wants_sql)
        return roux_cell_output_print(&self->output, result, err);
    return result->sql ? puts(result->sql) >= 0
                       : roux_error_set(err, ROUX_ERROR_USAGE, "only a SQL cell has saved SQL");
}

static const char *why_absent(const RouxNotebookCli *self, const RouxError *error)
{
    if (error->code != ROUX_ERROR_REFUSED)
        return "no snapshot";
    return self->viewer ? "no access" : error->message;
}

static bool show_in_report(RouxNotebookCli *self, const RouxCell *cell, RouxError **err)
{
    bool is_outdated;
    g_autoptr(RouxError) error = NULL;
    g_autoptr(RouxResult) result =
        roux_refresh_load(self->refresh, self->viewer, cell, &is_outdated, &error);
    g_autofree char *remark =
        result ? describe_age(self, result, is_outdated) : g_strdup(why_absent(self, error));
    roux_cell_output_begin(&self->output, cell, remark);
    if (!result)
        roux_cell_output_skip(&self->output);
    return !result || roux_cell_output_print(&self->output, result, err);
}

bool roux_notebook_cli_show(RouxNotebookCli *self, RouxError **err)
{
    if (self->cell)
        return show_one(self, err);
    roux_cell_output_start(&self->output, self->notebook);
    bool shown = true;
    for (size_t i = 0; shown && i < self->notebook->cells->len; i++)
        shown = show_in_report(self, self->notebook->cells->pdata[i], err);
    roux_cell_output_finish(&self->output);
    return shown;
}
