/* Tracing a compiled statement's error to the cell that caused it. */
#ifndef ROUX_NOTEBOOK_FAULT_H
#define ROUX_NOTEBOOK_FAULT_H

#include "notebook/statement.h"

/* Gives that cell, and has the error name it, quote it and stand at its line. If the database gave
 * no position, it runs the statement's cells by themselves to see which fails alike. */
const RouxCell *roux_fault_place(const RouxCellStatement *statement, RouxError **err);

#endif
