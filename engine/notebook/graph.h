/* What each cell reads, and so where it runs. It touches no database. A cell is looked at only
 * when it is asked for, so a fault in one stops only those that need it. */
#ifndef ROUX_NOTEBOOK_GRAPH_H
#define ROUX_NOTEBOOK_GRAPH_H

#include "flow/scan.h"
#include "notebook/notebook.h"

typedef struct RouxNode RouxNode;
struct RouxNode {
    const RouxCell *cell;
    GPtrArray *inputs; /* RouxNode, each once */
    RouxError *error;  /* its own, or that of a cell that it needs; the rest is then unfinished */
    const RouxCell *culprit; /* the cell that `error` is about */

    /* Of a SQL cell. */
    const RouxStatement *statement;
    const RouxConnection *connection;
    const RouxDialect *dialect;
    bool is_tied;     /* to its connection, by its fence or by a table that it needs */
    size_t n_copies;  /* of cells in its statement, for a database that expands each reference */
    size_t n_repeats; /* of one column, for a database that writes each cell into the next */

    GPtrArray *scanned; /* owns `statement` */
    char *digest;       /* kept here by digest.c */
    bool is_open;       /* its inputs are being found */
};

typedef struct {
    const RouxFlow *flow;
    const RouxNotebook *notebook;
    RouxNode *nodes;  /* one for each cell; zeroed until it is asked for */
    int64_t today;    /* for digest.c; the owner sets it */
    GPtrArray *trail; /* the open nodes, outermost first */
} RouxGraph;

/* Both must outlive it. */
RouxGraph *roux_graph_new(const RouxFlow *flow, const RouxNotebook *notebook);
void roux_graph_free(RouxGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxGraph, roux_graph_free)

/* Never NULL; see its `error`. */
const RouxNode *roux_graph_node(RouxGraph *graph, const RouxCell *cell);
/* The cell that a name in a SQL cell's table position stands for; NULL for a dataset or a table. */
const RouxCell *roux_graph_cell_at(const RouxGraph *graph, const RouxNode *node,
                                   const RouxTableRef *table);

/* The node and all that it needs (RouxNode), each after its inputs. The walk stops at an input
 * for which `is_leaf`, which may be NULL, says so. */
typedef bool (*RouxLeafTest)(const RouxNode *input, const void *data);
GPtrArray *roux_graph_upstream(const RouxGraph *graph, const RouxNode *node, RouxLeafTest is_leaf,
                               const void *data);

#endif
