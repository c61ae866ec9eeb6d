/* Printing one cell's result, or a whole notebook's as a report. */
#ifndef ROUX_CLI_CELL_OUTPUT_H
#define ROUX_CLI_CELL_OUTPUT_H

#include "cli/rows.h"
#include "notebook/notebook.h"
#include "notebook/result.h"

typedef struct {
    RouxRowFlags flags;           /* with its limit set */
    const RouxNotebook *notebook; /* for a report; NULL for one cell */
    char **prose;
    bool started;
} RouxCellOutput;

/* A report goes: start; for each cell in order, begin and then print or skip; finish. */
void roux_cell_output_start(RouxCellOutput *self, const RouxNotebook *notebook);
void roux_cell_output_finish(RouxCellOutput *self);
/* The prose before a cell, and its heading, with `remark` after its name. */
void roux_cell_output_begin(RouxCellOutput *self, const RouxCell *cell, const char *remark);
void roux_cell_output_skip(RouxCellOutput *self);

bool roux_cell_output_print(RouxCellOutput *self, const RouxResult *result, RouxError **err);
/* A RouxConsumer, for rows that no result holds. */
bool roux_cell_output_stream_take(void *self, RouxReader *rows, RouxError **err);

#endif
