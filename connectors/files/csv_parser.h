/* CSV rows, a line at a time, so that each has its line number and its text, and reading can go on
 * after a bad one. libcsv reads those that have a quote. */
#ifndef ROUX_FILES_CSV_PARSER_H
#define ROUX_FILES_CSV_PARSER_H

#include <csv.h>

#include "connectors/files/record.h"
#include "connectors/files/settings.h"

typedef struct {
    struct csv_parser csv;
    RouxLines *lines;
    bool trim;
    RouxRecord *record;
    size_t n_fields; /* of the last row, NULLs included */
    bool row_ended;
} RouxCsvParser;

void roux_csv_parser_init(RouxCsvParser *parser, RouxLines *lines, const RouxFileSettings *settings,
                          char delimiter);
void roux_csv_parser_clear(RouxCsvParser *parser);

/* A cell's column is its position in the row. Bad quoting is the fault of the row's first line
 * alone, and the next row starts on the line after that. Forgets no lines. */
RouxNext roux_csv_parser_next(RouxCsvParser *parser, RouxRecord *record, RouxError **err);

#endif
