/* SQLite's entry among the vendors. */
#include <sql.h>

#include "connectors/odbc/vendor.h"
#include "connectors/sqlite/inspect.h"
#include "connectors/sqlite/sqlite.h"

#define OF_TABLES_LIKE " WHERE s.type IN ('table', 'view') AND s.name LIKE $2"

const RouxOdbcVendor roux_odbc_sqlite = {
    .name = "SQLite",
    .dialect = &roux_sqlite_dialect,

    .driver_options = "StepAPI=1;NoTXN=0;BigInt=1;ShortNames=0;LongNames=1;JDConv=0;FKSupport=0;"
                      "Timeout=2000000000",
    .path_keyword = "Database",
    .lacks_logins = true,
    /* Without LongNames the driver cuts a column's name at a dot. The pragmas undo the rest. */
    .setup =
        (const char *const[]){"PRAGMA full_column_names = OFF", "PRAGMA short_column_names = ON",
                              "PRAGMA legacy_alter_table = ON", NULL},
    .read_only = "PRAGMA query_only = ON",
    .read_write = "PRAGMA query_only = OFF",
    .version = "SELECT sqlite_version()",
    .before_writing = "PRAGMA journal_mode = WAL",
    /* A reader that turns into a writer would wait for ever on another. */
    .claim = "DELETE FROM $1 WHERE 0",
    .is_tamed = true,
    .cancels_sideways = true,
    .safer_quote = '`',

    .refresh = "SELECT 1 FROM sqlite_schema LIMIT 0",
    /* The driver rounds doubles to 15 digits, and does not tell a value's type. */
    .types =
        (const RouxOdbcTypeRule[]){
            {"bool*", ROUX_BOOLEAN, true},
            {"timestamptz*", ROUX_TIMESTAMPTZ, true},
            {"timestamp*", ROUX_TIMESTAMP, true},
            {"datetime*", ROUX_TIMESTAMP, true},
            {"date*", ROUX_DATE, true},
            {"decimal*", ROUX_DECIMAL, true},
            {"numeric*", ROUX_DECIMAL, true},
            {"*int*", ROUX_INTEGER, true},
            {"*blob*", ROUX_BLOB, true},
            {"*real*", ROUX_DOUBLE, true},
            {"*floa*", ROUX_DOUBLE, true},
            {"*doub*", ROUX_DOUBLE, true},
            {"*", ROUX_TEXT, true},
            {0},
        },
    .exact_value = "quote($1)",
    .scale_attribute = SQL_DESC_PRECISION,
    .inspect = roux_sqlite_inspect_query,

    .create_temporary = "CREATE TEMPORARY TABLE $1 $2",
    .rows_per_insert = 64,

    .tables = "SELECT name, upper(type) FROM sqlite_schema s" OF_TABLES_LIKE,
    /* Listing the columns of a view that no longer works is an error. */
    .columns = "SELECT s.name, c.name FROM sqlite_schema s, pragma_table_info(s.name, 'main') c"
               " WHERE s.type = 'table' AND s.name LIKE $2 ORDER BY c.cid",
    .attachments = "SELECT type, name, NULL FROM sqlite_schema"
                   " WHERE type IN ('index', 'trigger') AND tbl_name = $2 COLLATE NOCASE",
    .views = "SELECT name, sql FROM sqlite_schema WHERE type = 'view'",

    .rename = "ALTER TABLE $1 RENAME TO $3",
};
