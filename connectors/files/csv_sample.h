/* The shape of a CSV file's first rows, under one delimiter. */
#ifndef ROUX_FILES_CSV_SAMPLE_H
#define ROUX_FILES_CSV_SAMPLE_H

#include "connectors/files/source.h"

enum { ROUX_SAMPLE_ROWS = 100 };

typedef struct {
    RouxLineStart start;
    size_t width;    /* 0 if its quoting is bad */
    size_t n_filled; /* fields that are not empty */
    size_t extent;   /* fields up to the last of those */
    bool lacks_first;
    bool follows_gap;      /* an empty row */
    bool has_hash;         /* it starts with # */
    bool has_spaced_hash;  /* and no word touches that */
    bool starts_as_phrase; /* its first field has several words */
    bool has_data;         /* a number other than a year, a date, a boolean, or NA */
    uint64_t typed, words; /* which of its first fields hold such a value, and which other text */
} RouxSampleRow;

typedef struct {
    char delimiter;
    RouxSampleRow rows[ROUX_SAMPLE_ROWS]; /* empty ones aside */
    size_t n_rows;
    size_t width, extent; /* of the table: the commonest width, and the most that such rows fill */
} RouxSample;

/* Leaves the lines where they were. */
bool roux_sample_take(const RouxSourceInput *input, char delimiter, RouxSample *sample,
                      RouxError **err);

#endif
