/* Text, SQL and rows as HTML. Whatever they hold comes out as text. */
#ifndef ROUX_NOTEBOOK_HTML_H
#define ROUX_NOTEBOOK_HTML_H

#include "base/base.h"

/* Fit for an element or a quoted attribute. Control characters are shown as escapes. */
void roux_html_text(GString *out, const char *text);
/* With a span around each keyword, literal and comment. */
void roux_html_sql(GString *out, const char *sql);
/* A table of at most `n_rows`. */
void roux_html_table(GString *out, const RouxBatch *batch, size_t n_rows);

#endif
