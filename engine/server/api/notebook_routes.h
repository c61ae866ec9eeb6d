/* The work behind notebook_routes.c. */
#ifndef ROUX_SERVER_API_NOTEBOOK_ROUTES_H
#define ROUX_SERVER_API_NOTEBOOK_ROUTES_H

#include "server/api/notebook_file.h"
#include "server/call.h"

/* notebook_text.c: the file. */

/* Reads the one at "path". Fails, with 409, if the call has a "version" that it has left behind. */
bool roux_call_read_notebook(RouxCall *call, RouxNotebookFile *file, RouxError **err);
/* {"path", "title", "n_cells", "n_tiles", "is_broken"} for each, or for each that has tiles. */
bool roux_call_list_notebooks(RouxCall *call, bool only_dashboards);
char *roux_notebook_title(const RouxNotebook *notebook);

bool roux_api_create_notebook(RouxCall *call, RouxError **err);
bool roux_api_read_notebook(RouxCall *call, RouxError **err);
bool roux_api_notebook_version(RouxCall *call, RouxError **err);
bool roux_api_render_prose(RouxCall *call, RouxError **err);

/* notebook_save.c */
bool roux_api_save_notebook(RouxCall *call, RouxError **err);

/* notebook_run.c */
bool roux_api_run_cells(RouxCall *call, RouxError **err);
bool roux_api_cell_sql(RouxCall *call, RouxError **err);
bool roux_api_cell_csv(RouxCall *call, RouxError **err);

/* notebook_snapshots.c */
bool roux_api_cell_snapshot(RouxCall *call, RouxError **err);
bool roux_api_cell_columns(RouxCall *call, RouxError **err);
bool roux_api_read_dashboard(RouxCall *call, RouxError **err);

#endif
