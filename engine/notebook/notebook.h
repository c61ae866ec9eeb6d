/* notebook/ reads, compiles and runs notebooks: Markdown files whose named fences are cells.
 *
 *   notebook.h   the file, and the cells in it
 *   graph.h      what each cell reads, and so where it runs
 *   compile.h    a SQL cell, and the cells that it needs, as one statement
 *   runner.h     running cells; lua_cell.h and chart.h for those that are not SQL
 *   snapshot.h   saved results; digest.h tells if one is out of date, access.h who may see it
 *   outline.h    where each cell is in the file; revision.h writes an edit back
 *   page.h       a notebook as one HTML page; prose.h, its Markdown for a terminal */
#ifndef ROUX_NOTEBOOK_NOTEBOOK_H
#define ROUX_NOTEBOOK_NOTEBOOK_H

#include "base/base.h"
#include "roux/recipe.h"

enum { ROUX_NOTEBOOK_MAX_CELLS = 5000 };

typedef enum { ROUX_CELL_SQL, ROUX_CELL_LUA, ROUX_CELL_CHART } RouxCellKind;

/* What the fence's dashboard= says. */
typedef enum { ROUX_TILE_NONE, ROUX_TILE_HALF, ROUX_TILE_WIDE } RouxTile;

typedef struct {
    RouxCellKind kind;
    char *name;
    size_t index;      /* in the notebook's list */
    RouxSource source; /* what is between the fences, so it starts a line below the first */
    json_t *options;   /* the fence's NAME=VALUE words, as texts */
    RouxTile tile;
} RouxCell;

typedef struct {
    char *path; /* for messages; relative to the flow's folder if it is in there */
    char *text;
    GPtrArray *cells; /* RouxCell, in the file's order */
    GHashTable *cells_by_name;
} RouxNotebook;

/* Fails on a bad fence or a name that two cells have. What is in a cell is not looked at. */
RouxNotebook *roux_notebook_parse(const char *path, const char *text, RouxError **err);
void roux_notebook_free(RouxNotebook *notebook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxNotebook, roux_notebook_free)

/* The one spelling of a notebook's path, which is from `dir` unless it is absolute. */
char *roux_notebook_path(const char *dir, const char *path);

/* A miss is an error that suggests a name. */
const RouxCell *roux_notebook_cell(const RouxNotebook *notebook, const char *name, RouxError **err);

/* How many of its cells are on its dashboard. */
size_t roux_notebook_count_tiles(const RouxNotebook *notebook);

/* "sql", "lua" or "chart". */
const char *roux_cell_language(const RouxCell *cell);
static inline long roux_cell_fence_line(const RouxCell *cell)
{
    return cell->source.line - 1;
}
/* The line after its text: that of its closing fence, if it has one. */
long roux_cell_end_line(const RouxCell *cell);
/* Places an error at a byte of the cell's text or, given -1, at its fence. Returns false. */
bool roux_cell_blame(const RouxCell *cell, long offset, RouxError **err);

#endif
