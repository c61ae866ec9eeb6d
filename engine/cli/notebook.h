/* What the actions of "roux notebook" share. */
#ifndef ROUX_CLI_NOTEBOOK_H
#define ROUX_CLI_NOTEBOOK_H

#include "cli/cell_output.h"
#include "notebook/refresh.h"

typedef struct {
    RouxCli *cli;
    RouxCellOutput output;
    char *role_name, *page_path;
    gboolean wants_sql;

    char *file; /* the notebook's, from the current folder */
    RouxFlow *flow;
    RouxNotebook *notebook;
    const RouxCell *cell; /* NULL: all */
    RouxSession session;
    RouxRefresh *refresh;
    RouxViewer *viewer; /* with --as */
} RouxNotebookCli;

static inline const RouxNode *roux_notebook_cli_node(const RouxNotebookCli *self,
                                                     const RouxCell *cell)
{
    return roux_graph_node(self->refresh->graph, cell);
}

bool roux_notebook_cli_run(RouxNotebookCli *self, RouxError **err);
bool roux_notebook_cli_show(RouxNotebookCli *self, RouxError **err);
bool roux_notebook_cli_export(RouxNotebookCli *self, RouxError **err);

#endif
