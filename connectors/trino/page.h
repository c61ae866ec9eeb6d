/* One answer of the server's: a small document about the query, around any number of rows. */
#ifndef ROUX_TRINO_PAGE_H
#define ROUX_TRINO_PAGE_H

#include "base/base.h"

typedef struct {
    json_t *about;    /* all but the rows */
    const char *rows; /* a JSON list of lists, within the answer; NULL if there is none */
    size_t rows_length;
} RouxTrinoPage;

/* False if the answer is not a page. */
bool roux_trino_page_parse(const GString *answer, RouxTrinoPage *page);

#endif
