/* One cell of a page: its name, its source and its result. */
#ifndef ROUX_NOTEBOOK_PAGE_CELL_H
#define ROUX_NOTEBOOK_PAGE_CELL_H

#include "notebook/page.h"

/* Unless `can_draw`, a chart is shown as its rows. */
void roux_page_append_cell(GString *out, const RouxPage *page, size_t index, bool can_draw);
/* A <time>, to the minute, in UTC. */
void roux_page_append_time(GString *out, int64_t us);

#endif
