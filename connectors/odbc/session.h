/* One session with a driver: its statements, transactions and errors. */
#ifndef ROUX_ODBC_SESSION_H
#define ROUX_ODBC_SESSION_H

#include <sqlext.h>

#include "connectors/common/machine_lock.h"
#include "connectors/odbc/vendor.h"
#include "connectors/odbc/watchdog.h"
#include "roux/connector.h"
#include "sql/quote.h"

typedef struct {
    RouxConn base;
    const RouxConnSettings *settings;
    const RouxOdbcVendor *vendor;
    SQLHENV environment;
    SQLHDBC link;
    SQLHSTMT idle; /* never runs anything: it is there to be cancelled */
    RouxWatchdog *watchdog;
    GStringChunk *strings;

    /* The vendor's, with what the driver adds. */
    RouxDialect dialect;
    const char *column_types[ROUX_N_KINDS]; /* NULL: it has no such type */
    const char *address;                    /* tells this database from others */
    char name_quote;
    bool has_transactions;
    bool can_fetch_rest; /* of a value that is too long for its bound buffer */
    bool has_schemas, schemas_are_catalogs;

    bool is_in_schema;
    bool is_amending;        /* so a transaction is open, which only publishing commits */
    GHashTable *temporaries; /* the names of those that were loaded */
    GHashTable *ledgers;     /* the schemas that are known to have one */
    GPtrArray *outputs;      /* RouxOdbcOutput *: the places that are locked */
    RouxMachineLock *machine_lock;
} RouxOdbc;

typedef SQLHSTMT RouxOdbcStatement;
void roux_odbc_statement_free(SQLHSTMT statement);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(RouxOdbcStatement, roux_odbc_statement_free, NULL)

/* An integer, where ODBC takes it in place of a pointer. */
#define ROUX_ODBC_INTEGER(value) GSIZE_TO_POINTER(value)

/* Calls the form of an ODBC function that takes text as roux_odbc_encode gives it. */
#define ROUX_ODBC_TEXT_CALL(self, function, ...)                                                   \
    ((self)->vendor->is_tamed ? function(__VA_ARGS__) : function##W(__VA_ARGS__))
/* Makes a call on a statement that may wait, and gives what it returns. */
#define ROUX_ODBC_WATCHED(self, statement, call)                                                   \
    (roux_odbc_arm(self, statement), roux_odbc_disarm(self, call))
void roux_odbc_arm(RouxOdbc *self, SQLHSTMT statement);
SQLRETURN roux_odbc_disarm(RouxOdbc *self, SQLRETURN result);

#define ROUX_ODBC_UTF16 (G_BYTE_ORDER == G_LITTLE_ENDIAN ? "UTF-16LE" : "UTF-16BE")
/* UTF-8 to the driver's text, and back. Both pass NULL through. */
void *roux_odbc_encode(const RouxOdbc *self, const char *text);
char *roux_odbc_decode(const RouxOdbc *self, const void *text);

/* failure.c */

/* Every diagnostic record of a handle, as one text. `state` gets the first one's SQLSTATE. */
GString *roux_odbc_diagnostics(const RouxOdbc *self, SQLSMALLINT kind, SQLHANDLE handle,
                               char state[SQL_SQLSTATE_SIZE + 1]);
/* Reports the failure of the last call on a statement or, if that is NULL, on the connection.
 * Returns false. */
bool roux_odbc_fail(RouxOdbc *self, SQLHSTMT statement, RouxError **err);
/* Makes `sql`, which the failed statement held, the one at fault. Returns false. */
bool roux_odbc_blame(const RouxOdbc *self, const char *sql, RouxError **err);

/* session.c. A statement is the caller's to free, and NULL after a failure. */

SQLHSTMT roux_odbc_statement_new(RouxOdbc *self, RouxError **err);
SQLHSTMT roux_odbc_prepare(RouxOdbc *self, const char *sql, RouxError **err);
/* The statement, once it has run. */
SQLHSTMT roux_odbc_execute(RouxOdbc *self, const char *sql, RouxError **err);
bool roux_odbc_run(RouxOdbc *self, const char *sql, RouxError **err);
bool roux_odbc_run_take(RouxOdbc *self, char *sql, RouxError **err);
/* Runs what must happen even after a cancel, and may fail. */
void roux_odbc_clean_up_take(RouxOdbc *self, char *sql);

#define roux_odbc_format(self, ...) roux_sql_format(&(self)->dialect, __VA_ARGS__)
/* One of the vendor's statements, with its operands. */
#define roux_odbc_expand(form, ...) roux_sql_expand(form, (const char *const[3]){__VA_ARGS__})

/* Within an amendment, these two do nothing. */
bool roux_odbc_begin(RouxOdbc *self, RouxError **err);
/* Commits if all went `well`, and otherwise rolls back. True if it committed. */
bool roux_odbc_end(RouxOdbc *self, bool well, RouxError **err);

/* Makes bare names mean the configured schema, unless that does not exist yet. */
void roux_odbc_enter_schema(RouxOdbc *self);
#endif
