/* Rows as an answer. The readers may be unsettled, and NULL if `err` holds why. */
#ifndef ROUX_SERVER_API_ROWS_H
#define ROUX_SERVER_API_ROWS_H

#include "server/answer.h"

/* The members "columns" and "types". */
void roux_json_append_heading(GString *out, const RouxSchema *schema);
/* Appends the members "columns", "types", "rows" and "has_more", without braces around them. A
 * `limit` of 0 means all rows. Gives how many there are, or -1. */
int64_t roux_answer_append_rows_take(RouxAnswer *answer, RouxReader *rows, size_t limit,
                                     RouxError **err);
/* A RouxConsumer for a RouxAnswer. Text that a spreadsheet would take for a formula gets an
 * apostrophe before it. */
bool roux_answer_csv_take(void *answer, RouxReader *rows, RouxError **err);

#endif
