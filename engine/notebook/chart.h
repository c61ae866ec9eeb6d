/* Charts: Vega-Lite specs over a table's rows. */
#ifndef ROUX_NOTEBOOK_CHART_H
#define ROUX_NOTEBOOK_CHART_H

#include "notebook/notebook.h"
#include "notebook/result.h"

/* The chart of a spec, with a copy of `data`, which may be NULL if the spec has its own values.
 * Fails on what would draw wrongly or reach outside the page, and past ROUX_CHART_ROWS. */
RouxResult *roux_chart_new(const json_t *spec, const RouxBatch *data, RouxError **err);
/* The same for a chart cell. An error has the notebook's file and line, but not the cell's name. */
RouxResult *roux_chart_of_cell(const RouxCell *cell, const RouxBatch *data, RouxError **err);

/* The spec with its rows in it, as JSON that any Vega-Lite viewer draws. */
void roux_chart_print_json(GString *out, const RouxResult *chart);
/* What a terminal of that width can show of it, as whole lines. */
void roux_chart_sketch(GString *out, const RouxResult *chart, size_t width, bool colour);

#endif
