/* Errors. A function that can fail returns false or NULL and fills its last argument. */
#ifndef ROUX_ERROR_H
#define ROUX_ERROR_H

#include <stdbool.h>
#include <stddef.h>

#include "roux/linkage.h"

ROUX_BEGIN_PUBLIC

#define ROUX_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

typedef enum {
    ROUX_ERROR_USAGE,      /* a bad command line, option or flow.lua */
    ROUX_ERROR_NOT_FOUND,  /* a file, database or dataset is not there */
    ROUX_ERROR_DATA,       /* a value or a file does not fit */
    ROUX_ERROR_SQL,        /* the database rejected a statement */
    ROUX_ERROR_SCRIPT,     /* a Lua error, or a misuse of the Lua API */
    ROUX_ERROR_CONNECTION, /* the server cannot be reached, or was lost */
    ROUX_ERROR_IO,
    ROUX_ERROR_REFUSED, /* going on would lose something that Roux did not make */
    ROUX_ERROR_LIMIT,   /* past a stated limit, or out of memory */
    ROUX_ERROR_TIMEOUT,
    ROUX_ERROR_CANCELLED,
    ROUX_ERROR_CHECK,   /* the rows are not as the flow says that they must be */
    ROUX_ERROR_RESTART, /* a hopeful read guessed wrong; reading again succeeds */
} RouxErrorCode;

/* No field may hold a secret. */
typedef struct RouxError {
    RouxErrorCode code;
    char *message;           /* a lower-case fact: column "amt" does not exist */
    char *hint;              /* a sentence of advice; may be NULL */
    char *file;              /* the user's own file; may be NULL */
    long line;               /* from 1; 0 when unknown */
    char *sql;               /* the statement at fault; may be NULL */
    long sql_offset;         /* bytes into `sql`; -1 when unknown */
    struct RouxError *cause; /* owned; NULL at the root */
    char *detail;            /* lines of evidence, such as rows; may be NULL */
    bool is_transient;       /* the same work may well succeed later; set for a lost server */
} RouxError;

/* These return false, so that a caller can fail in one statement. `err` may be NULL. */
bool roux_error_set(RouxError **err, RouxErrorCode code, const char *format, ...) ROUX_PRINTF(3);
/* Makes the error the cause of a new one with the same code. */
bool roux_error_wrap(RouxError **err, const char *format, ...) ROUX_PRINTF(2);
/* The next three annotate the root cause, and keep what it has already: the innermost caller
 * knows best. */
bool roux_error_hint(RouxError **err, const char *format, ...) ROUX_PRINTF(2);
bool roux_error_at(RouxError **err, const char *file, long line);
bool roux_error_sql(RouxError **err, const char *sql, long offset);
bool roux_error_transient(RouxError **err, bool is_transient);
/* Hands `error` on to the caller. */
bool roux_error_take(RouxError **err, RouxError *error);

RouxError *roux_error_root(RouxError *error);
/* The whole report: what, where, the SQL with a caret, the hint. Release it with free(). */
char *roux_error_format(const RouxError *error);
void roux_error_free(RouxError *error);

ROUX_END_PUBLIC

#endif
