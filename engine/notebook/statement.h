/* From a SQL cell to its statement on a connection, with the temporary tables that it reads. */
#ifndef ROUX_NOTEBOOK_STATEMENT_H
#define ROUX_NOTEBOOK_STATEMENT_H

#include "build/statement.h"
#include "notebook/compile.h"
#include "notebook/runner.h"

typedef struct {
    RouxRunner *runner;
    const RouxNode *node;
    RouxCompiled *compiled;
    RouxQuery query;    /* of the compiled text */
    GArray *carried;    /* RouxCarried */
    json_t *statements; /* access records, by the name of their cell */
} RouxCellStatement;

/* Compiles the cell, and fills the tables that it needs. A failure is in the cell's outcome. */
RouxCellStatement *roux_cell_statement_new(RouxRunner *runner, const RouxNode *node);
void roux_cell_statement_free(RouxCellStatement *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxCellStatement, roux_cell_statement_free)

/* Ready to run, and with its access record added. The database is asked for at most `n_rows` (0:
 * all) where the cell's wording allows. */
RouxBound *roux_cell_statement_bind(RouxCellStatement *self, size_t n_rows, RouxError **err);
/* Once it has run and its reader is closed: marks its record if it was partial or sampled. */
void roux_cell_statement_note_scan(RouxCellStatement *self);
/* Makes an error in the compiled text the cell's outcome, placed at the cell that is at fault.
 * Returns false. */
bool roux_cell_statement_fail_take(RouxCellStatement *self, RouxError *error);

/* For a runner to keep its temporary tables in. */
GHashTable *roux_cell_tables_new(void);

/* The one statement that a SQL cell compiles to. It touches no database. */
char *roux_cell_sql(RouxRunner *runner, const RouxNode *node, RouxError **err);

#endif
