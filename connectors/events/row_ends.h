/* Where the rows of a growing CSV file end, so that it can be cut between two of them. */
#ifndef ROUX_CONNECTORS_EVENTS_ROW_ENDS_H
#define ROUX_CONNECTORS_EVENTS_ROW_ENDS_H

#include "base/base.h"

typedef struct {
    char quote;     /* 0: none */
    char delimiter; /* 0: any of the usual ones */
} RouxRowMarks;

/* The length of the whole rows that the text starts with. Their lines are added to `*n_lines`. */
size_t roux_whole_rows(const char *text, size_t length, RouxRowMarks marks, int64_t *n_lines);
/* Those of the text's first row, which needs no line end. 0 if a quote in it is left open. */
size_t roux_count_fields(const char *text, size_t length, RouxRowMarks marks);

#endif
