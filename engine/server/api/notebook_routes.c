/* Notebooks and dashboards. The owner can read and save a notebook while flow.lua does not load,
 * since the notebook may be why. */
#include "server/api/notebook_routes.h"

static const RouxOptionSpec notebook[] = {{"path", ROUX_OPTION_TEXT, true}, {0}};
static const RouxOptionSpec prose[] = {{"text", ROUX_OPTION_TEXT, true}, {0}};

static const RouxOptionSpec cell[] = {
    {"path", ROUX_OPTION_TEXT, true},
    {"cell", ROUX_OPTION_TEXT, true},
    {0},
};

static const RouxOptionSpec creation[] = {
    {"path", ROUX_OPTION_TEXT, true},
    {"title", ROUX_OPTION_TEXT, false},
    {0},
};

static const RouxOptionSpec revision[] = {
    {"path", ROUX_OPTION_TEXT, true},
    {"version", ROUX_OPTION_TEXT, true},
    {"blocks", ROUX_OPTION_LIST, false},
    {"text", ROUX_OPTION_TEXT, false},
    {0},
};

static const RouxOptionSpec run[] = {
    {"path", ROUX_OPTION_TEXT, true},
    {"version", ROUX_OPTION_TEXT, false},
    {"cells", ROUX_OPTION_TEXTS, false},
    {0},
};

static bool list_notebooks(RouxCall *call, G_GNUC_UNUSED RouxError **err)
{
    return roux_call_list_notebooks(call, false);
}

static bool list_dashboards(RouxCall *call, G_GNUC_UNUSED RouxError **err)
{
    return roux_call_list_notebooks(call, true);
}

const RouxRoute roux_notebook_routes[] = {
    {"GET", "notebooks", ROUX_RIGHT_EDIT, "List the Markdown files in the flow's folder", NULL,
     "NotebookList", .work = list_notebooks, .needs_no_flow = true},
    {"POST", "notebooks", ROUX_RIGHT_EDIT, "Create a notebook; 409 if the file is there", creation,
     "Notebook", .work = roux_api_create_notebook, .needs_no_flow = true},
    {"GET", "notebook", ROUX_RIGHT_EDIT, "Read a notebook, as prose and cells", notebook,
     "Notebook", .work = roux_api_read_notebook, .needs_no_flow = true},
    {"PUT", "notebook", ROUX_RIGHT_EDIT,
     "Save all of a notebook's blocks, each with the lines that it had, or else its text; 409 if "
     "the file has changed since that version. An error's line is the number of the block at fault",
     revision, "NotebookSaved", .work = roux_api_save_notebook, .needs_no_flow = true},
    {"GET", "notebook/version", ROUX_RIGHT_EDIT, "See whether a notebook has changed", notebook,
     "NotebookVersion", .work = roux_api_notebook_version, .needs_no_flow = true},
    {"POST", "notebook/prose", ROUX_RIGHT_EDIT, "Render Markdown as inert HTML", prose, "Prose",
     .work = roux_api_render_prose, .needs_no_flow = true},
    {"POST", "notebook/run", ROUX_RIGHT_EDIT,
     "Run some cells, or all. The owner's run saves snapshots; a role's has that role's rights",
     run, "CellRuns", .work = roux_api_run_cells},
    {"GET", "notebook/snapshot", ROUX_RIGHT_EDIT, "Read a cell's snapshot", cell, "CellSnapshot",
     .work = roux_api_cell_snapshot},
    {"GET", "notebook/columns", ROUX_RIGHT_EDIT, "List the columns of the cells' snapshots",
     notebook, "CellColumns", .work = roux_api_cell_columns},
    {"GET", "notebook/sql", ROUX_RIGHT_EDIT, "Compile a SQL cell to its statement", cell, "CellSql",
     .work = roux_api_cell_sql},
    {"POST", "notebook/csv", ROUX_RIGHT_EDIT, "Run a cell, and give all its rows", cell, "text/csv",
     .work = roux_api_cell_csv},
    {"GET", "dashboards", ROUX_RIGHT_VIEW, "List the notebooks that have a dashboard", NULL,
     "NotebookList", .work = list_dashboards, .needs_no_flow = true},
    {"GET", "dashboard", ROUX_RIGHT_VIEW, "Read the snapshots of a notebook's chosen cells",
     notebook, "Dashboard", .work = roux_api_read_dashboard},
    {0},
};
