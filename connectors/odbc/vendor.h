/* All that Roux knows of one kind of database. Each has a file, and is listed in vendors.c. A
 * zeroed field means standard SQL, or what the driver says. In a statement, $1 to $3 are its
 * operands. */
#ifndef ROUX_ODBC_VENDOR_H
#define ROUX_ODBC_VENDOR_H

#include "roux/connector.h"

typedef struct {
    const char *pattern; /* a glob, for a type's name in lower case */
    RouxKind kind;
    bool garbled; /* the driver changes some values, so they are read through `exact_value` */
} RouxOdbcTypeRule;

/* For a driver that holds a whole result in memory: rows wait on the server, under the name $1. */
typedef struct {
    /* If they wait in a table. */
    const char *create;       /* empty, with the columns of query $2, some declared by $3 */
    const char *declarations; /* gives a row for each column, with its type and comment at: */
    size_t type_at, comment_at;
    const char *single; /* a pattern for the type of a 4-byte float, which is sent rounded */

    const char *fill; /* from query $2 */
    const char *next; /* $2 rows; from a table, those after position $3, each followed by its own */
    const char *drop;
} RouxOdbcPaging;

typedef struct {
    const char *name; /* begins SQL_DBMS_NAME, and is part of its drivers' names */
    const RouxDialect *dialect;

    /* Connecting. */
    const char *driver_options; /* these beat the user's */
    const char *path_keyword;   /* its value is a file */
    const char *const *setup;   /* NULL-terminated */
    const char *read_only;
    const char *read_write;     /* undoes that, where it would forbid temporary tables too */
    const char *before_writing; /* may fail */
    const char *claim; /* begins a transaction that will read table $1, and then write it */
    const char *version;
    const char *current_schema;
    const char *use_schema; /* $1 as a name, $2 as a text; NULL: there are no schemas */
    /* The session is in UTF-8 and UTC, reads times and decimals from plain text, and changes no
     * value without an error. Elsewhere text is UTF-16, and what is loaded is read back. */
    bool is_tamed;
    /* SQLCancel on a running statement would close it under its thread, but on any other statement
     * it stops the connection's work. */
    bool cancels_sideways;
    char safer_quote; /* what stands within it is never taken for a string */
    bool lacks_logins;

    /* Reading. */
    const char *refresh;           /* makes the session notice tables that others have changed */
    const RouxOdbcTypeRule *types; /* ends with a NULL pattern */
    const char *exact_value;       /* $1 as text; if typed by value, as a literal */
    const RouxOdbcPaging *paging;
    bool seeks_in_blocks;      /* SQLSetPos works. Drivers that say so have read the wrong row */
    int scale_attribute;       /* where the driver puts a scale that SQLDescribeCol lacks */
    int16_t unsized_precision; /* what the driver claims of a decimal that has none */

    /* As the connector's; may be NULL. */
    bool (*inspect)(RouxConn *, const char *sql, unsigned extras, RouxInspection *, RouxError **);

    /* Making tables. */
    const char *column_types[ROUX_N_KINDS]; /* where CAST's names will not do */
    const char *table_options;
    const char *create_temporary; /* table $1 with columns $2 */
    const char *copy_query;       /* query $2 into a new temporary table $1 */
    const char *scale_of;     /* the digits that $1 has after its point, if its type is silent */
    const char *index_prefix; /* follows a text or a blob in an index */
    const char *drop_index;   /* $1 with its schema, or $2 without it, from table $3 */
    size_t rows_per_insert;   /* 0: one, in an array of parameters */
    bool keeps_nul;           /* in text */
    bool booleans_are_integers;

    /* The catalog. $1 is a schema, as a text. */
    const char *tables;  /* like $2: name, and VIEW or another word */
    const char *columns; /* of tables like $2: table, column, in order */
    /* On table $2: kind, name, and a statement that puts it on a new table, or NULL. */
    const char *attachments;
    const char *children;      /* the tables with a foreign key to table $2 */
    const char *views;         /* that may read table $2: name, definition */
    bool views_follow_renames; /* so each definition is a statement that points its view back */

    /* Publishing. */
    const char *try_lock; /* gives 1 or 0 for key $1, a text of 16 hex digits */
    const char *unlock;
    const char *rename; /* table $1 to $2 with its schema, or $3 without it */
    const char *swap;   /* in one step, $1 to $2 and $3 to $1. Without it, tables are refilled */
} RouxOdbcVendor;

extern const RouxDialect roux_odbc_standard_dialect;
extern const RouxOdbcVendor roux_odbc_standard, roux_odbc_mariadb, roux_odbc_postgres,
    roux_odbc_sqlite;

/* The vendor whose name is part of `text`, in any case; failing that, the standard one. */
const RouxOdbcVendor *roux_odbc_find_vendor(const char *text);
/* By its whole name. */
const RouxOdbcVendor *roux_odbc_require_vendor(const char *name, RouxError **err);

#endif
