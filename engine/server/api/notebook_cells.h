/* A notebook as one request has it open, and its cells' results as that user may see them. */
#ifndef ROUX_SERVER_API_NOTEBOOK_CELLS_H
#define ROUX_SERVER_API_NOTEBOOK_CELLS_H

#include "notebook/refresh.h"
#include "server/api/notebook_routes.h"

typedef struct {
    RouxOutline *outline;
    const RouxNotebook *notebook;
    const RouxNode *node; /* of the call's "cell", if it has one */
    RouxRefresh *refresh; /* whose runner has the user's rights, so only the owner's may save */
    RouxViewer *viewer;   /* NULL for the owner */
} RouxCells;

bool roux_cells_open(RouxCells *self, RouxCall *call, RouxError **err);
void roux_cells_clear(RouxCells *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxCells, roux_cells_clear)

/* These append JSON as text, which keeps numbers exact. */

/* An object without its closing brace, so that members can follow. */
void roux_json_begin_take(GString *out, json_t *object);
/* The member "result", of the schema CellResult. */
void roux_json_append_result(GString *out, const RouxResult *result, bool is_outdated);

#endif
