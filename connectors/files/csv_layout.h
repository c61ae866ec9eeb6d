/* Finds a CSV file's delimiter and header from its first rows. Whatever it passes over, it says. */
#ifndef ROUX_FILES_CSV_LAYOUT_H
#define ROUX_FILES_CSV_LAYOUT_H

#include "connectors/files/source.h"

typedef struct {
    char delimiter;
    size_t width;  /* of the first rows under the header, if they agree; otherwise 0 */
    size_t extent; /* the fields that they and the header use */
} RouxCsvLayout;

/* Moves the lines on to the header or, without one, to the first row. */
bool roux_csv_layout_find(const RouxSourceInput *input, RouxCsvLayout *layout, RouxError **err);

#endif
