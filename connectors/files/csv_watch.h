/* Watches a CSV file's rows for those that are well formed but may be no data, and gives notice of
 * them. It changes no row. */
#ifndef ROUX_FILES_CSV_WATCH_H
#define ROUX_FILES_CSV_WATCH_H

#include "connectors/files/source.h"

typedef struct {
    const RouxSourceInput *input;
    char delimiter;
    size_t n_fields;
    GString *header; /* NULL if there is none, or a repeat of it has been found */
    bool has_joined_rows;

    long last_line;               /* of the row before */
    bool has_lone_cell;           /* some row of the table has just one value */
    long totals_line, notes_line; /* if the rows so far end in these; or 0 */
} RouxCsvWatch;

/* Borrows the input. */
void roux_csv_watch_init(RouxCsvWatch *watch, const RouxSourceInput *input, char delimiter,
                         const RouxLine *first_row, size_t n_fields);
void roux_csv_watch_clear(RouxCsvWatch *watch);

bool roux_csv_watch_is_header(const RouxCsvWatch *watch, const RouxLine *line);
/* For the row just read, whose cells' columns are still their positions. */
void roux_csv_watch_row(RouxCsvWatch *watch, const RouxRecord *record);
void roux_csv_watch_end(const RouxCsvWatch *watch);

#endif
