/* What running a cell gave: a table, a value or a chart. */
#ifndef ROUX_NOTEBOOK_RESULT_H
#define ROUX_NOTEBOOK_RESULT_H

#include "base/builder.h"

enum {
    ROUX_SHOWN_ROWS = 1000,   /* of a table, on a page and in a snapshot */
    ROUX_CHART_ROWS = 100000, /* that a chart takes */
    ROUX_HELD_ROWS = 1000000, /* that pass through Roux from one cell to another */
    ROUX_HELD_MB = 256,
};

typedef struct {
    RouxBuilder *rows; /* a table, or a chart's data, with its batch finished; may be NULL */
    bool has_more;     /* than `rows` */
    json_t *chart;     /* a checked Vega-Lite spec, which `rows` are not in; may be NULL */
    json_t *value;     /* of a Lua cell that gave neither; JSON's null for nil */
    char *printed;     /* by a Lua cell, as whole lines; may be NULL */

    /* The runner's part. */
    json_t *statements; /* the access record of each statement behind it, by its cell */
    char *sql;          /* that a SQL cell compiled to */
    int64_t at_us;
} RouxResult;

/* An empty one. */
RouxResult *roux_result_new(void);
/* A table, with a copy of the rows. */
RouxResult *roux_result_of_rows(const RouxBatch *rows, RouxError **err);
void roux_result_free(RouxResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxResult, roux_result_free)

/* Whether it has rows, and there are more than the ROUX_SHOWN_ROWS that a table shows. */
bool roux_result_is_cut(const RouxResult *result);
/* "12 rows", "the first 1,000 rows", "chart of 12 rows" or "value". */
char *roux_result_summary(const RouxResult *result);
/* The least share of its rows that a query behind it reached; 1 unless it is partial. */
double roux_result_coverage(const RouxResult *result);
/* "; partial, with coverage 87.5%" if a query behind it missed some rows; otherwise empty. */
char *roux_result_caveat(const RouxResult *result);
/* How long before `now_us` it was made, in words: "just now", "3 hours ago". */
char *roux_result_age(const RouxResult *result, int64_t now_us);

#endif
