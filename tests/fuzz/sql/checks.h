#ifndef ROUX_TESTS_FUZZ_SQL_CHECKS_H
#define ROUX_TESTS_FUZZ_SQL_CHECKS_H

#include "notebook/compile.h"

/* Cuts, scans, rewrites and quotes any text. False if the dialect refuses it. */
bool check_sql_text(const RouxDialect *dialect, const char *sql);

/* These ask SQLite itself, in which there are the tables t and u. */

/* It ends the first statement at the same place, and reads no table that a scan has missed. */
void compare_scan_with_sqlite(const char *sql);
/* The compiled statement gives the rows that the cells give if each is made a table in turn. */
void compare_cells_with_sqlite(const RouxGraph *graph, const RouxNode *node,
                               const RouxCompiled *compiled);

#endif
