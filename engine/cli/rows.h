/* Printing rows as a command's result, and the flags that say how. */
#ifndef ROUX_CLI_ROWS_H
#define ROUX_CLI_ROWS_H

#include "cli/cli.h"

enum { ROUX_FORMAT_TABLE, ROUX_FORMAT_CSV, ROUX_FORMAT_JSON, ROUX_FORMAT_JSON_LINES };

typedef struct {
    char *format_name;
    int limit;  /* 0: all */
    int format; /* set by roux_row_flags_check */
} RouxRowFlags;

enum { ROUX_LIMIT_UNSET = INT_MIN };

#define ROUX_FORMAT_FLAG(flags)                                                                    \
    ROUX_FLAG("format", FILENAME, &(flags).format_name, "table (the default), csv, json or jsonl", \
              "FORMAT")
#define ROUX_ROW_FLAGS(flags)                                                                      \
    ROUX_FORMAT_FLAG(flags),                                                                       \
        ROUX_FLAG("limit", INT, &(flags).limit,                                                    \
                  "Stop after N rows (0: all; for a table, 50 by default)", "N")

bool roux_row_flags_check(RouxCli *cli, RouxRowFlags *flags);
/* How many rows are printed; 0: all. */
size_t roux_row_flags_limit(const RouxRowFlags *flags);
void roux_row_flags_clear(RouxRowFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxRowFlags, roux_row_flags_clear)

/* The reader may be unsettled; if it is NULL, this fails. One without columns prints nothing. */
bool roux_print_rows_take(RouxReader *rows, const RouxRowFlags *flags, RouxError **err);

#endif
