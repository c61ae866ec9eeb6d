/* The warehouse's table that is an archive. It is in no ledger, so no build or prune touches it. */
#ifndef ROUX_EVENTSTORE_ARCHIVE_HOME_H
#define ROUX_EVENTSTORE_ARCHIVE_HOME_H

#include "eventstore/archive/archive.h"

typedef struct {
    RouxConn *conn;
    const char *name;
    bool exists;
    RouxSchema *columns; /* that it has, or is to be made with */
} RouxArchiveHome;

/* Sets `exists` and, if it does, `columns`. */
bool roux_home_look(RouxArchiveHome *home, RouxError **err);
/* Whether it is there, and was made with that column for its moves. */
bool roux_home_has_mark(const RouxArchiveHome *home, const char *move_column);
/* The columns that every archive starts with: time, sample_rate, ROUX_ARCHIVE_TIME and the move. */
RouxSchema *roux_home_first_columns(const char *move_column);
/* Finds a column for a field in a form that `archive` lacks, and notes it there. */
bool roux_home_add_column(RouxArchiveHome *home, json_t *archive, const char *field, RouxHeld held,
                          RouxError **err);
/* Makes it with `columns`. */
bool roux_home_make(RouxArchiveHome *home, const char *move_column, RouxError **err);
bool roux_home_index(const RouxArchiveHome *home, const char *move_column, RouxError **err);
bool roux_home_run_take(const RouxArchiveHome *home, char *sql, RouxError **err);
/* Whether some row meets a condition. */
bool roux_home_has_row(const RouxArchiveHome *home, const char *condition, bool *found,
                       RouxError **err);

#endif
