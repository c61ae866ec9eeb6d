#include <sql.h>

#include "base/base.h"
#include "base/text.h"
#include "connectors/odbc/inspect.h"
#include "connectors/odbc/vendor.h"
#include "connectors/postgres/postgres.h"
#include "connectors/sqlite/inspect.h"
#include "connectors/sqlite/sqlite.h"

const RouxDialect roux_odbc_standard_dialect = {
    .name = "the database",
    .backtick_names = true,
    .lacks_nulls_last = true,
    .lacks_target_alias = true,
};

const RouxOdbcVendor roux_odbc_standard = {
    .name = "standard",
    .dialect = &roux_odbc_standard_dialect,
    .current_schema = "VALUES (CURRENT_SCHEMA)",
    .use_schema = "SET SCHEMA $2",
    .types =
        (const RouxOdbcTypeRule[]){
            {"timestamptz*", ROUX_TIMESTAMPTZ, false},
            {"timestamp* with time zone", ROUX_TIMESTAMPTZ, false},
            {0},
        },
    .create_temporary = "CREATE LOCAL TEMPORARY TABLE $1 $2 ON COMMIT PRESERVE ROWS",
};

#define PG_TABLE "to_regclass(format('%I.%I', $1::text, $2::text))"
#define PG_TABLES_LIKE                                                                             \
    " WHERE relnamespace = to_regnamespace(quote_ident($1)) AND relname LIKE $2"                   \
    " AND relkind NOT IN ('i', 'I')"
#define PG_KEY "(('x' || $1)::bit(64)::bigint)"

static const RouxOdbcVendor postgres = {
    .name = "PostgreSQL",
    .dialect = &roux_postgres_dialect,

    .driver_options = "UseDeclareFetch=0;BoolsAsChar=0;ByteaAsLongVarBinary=1;"
                      "LFConversion=0;UseServerSidePrepare=1;Parse=0;UpdatableCursors=0",
    .setup = (const char *const[]){"SET client_encoding = 'UTF8'; SET TimeZone = 'UTC';"
                                   "SET standard_conforming_strings = on;"
                                   "SET DateStyle = 'ISO, MDY'; SET extra_float_digits = 3;"
                                   "SET default_transaction_isolation = 'read committed'",
                                   NULL},
    .read_only = "SET default_transaction_read_only = on",
    .read_write = "SET default_transaction_read_only = off",
    .version = "SHOW server_version",
    .current_schema = "SELECT current_schema()",
    .use_schema = "SELECT set_config('search_path', concat_ws(', ', quote_ident($2),"
                  " nullif(current_setting('search_path'), '')), false)",
    .is_tamed = true,

    /* The driver reads infinity as the year 9999, and drops "BC". */
    .types =
        (const RouxOdbcTypeRule[]){
            {"date", ROUX_DATE, true},
            {"timestamptz", ROUX_TIMESTAMPTZ, true},
            {"timestamp with time zone", ROUX_TIMESTAMPTZ, true},
            {"timestamp*", ROUX_TIMESTAMP, true},
            {"time*", ROUX_TEXT, true},
            {"uuid", ROUX_TEXT, true},
            {"money", ROUX_TEXT, true},
            {0},
        },
    .exact_value = "CAST($1 AS text)",
    /* Its own cursors crash it when the connection is lost. */
    .paging =
        &(const RouxOdbcPaging){
            .fill = "DECLARE $1 NO SCROLL CURSOR WITH HOLD FOR $2",
            .next = "FETCH $2 FROM $1",
            .drop = "CLOSE $1",
        },
    .seeks_in_blocks = true,
    .unsized_precision = 28,
    .inspect = roux_odbc_inspect_postgres,

    .create_temporary = "CREATE TEMPORARY TABLE $1 $2",
    .copy_query = "CREATE TEMPORARY TABLE $1 AS $2",
    .scale_of = "scale($1)",
    .rows_per_insert = 256,

    .tables = "SELECT relname, CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'TABLE' END"
              " FROM pg_class" PG_TABLES_LIKE,
    .columns = "SELECT relname, attname FROM pg_class c JOIN pg_attribute"
               " ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped" PG_TABLES_LIKE
               " ORDER BY attnum",
    .attachments =
        "SELECT 'index', relname::text, NULL FROM pg_index JOIN pg_class c ON c.oid = indexrelid"
        " WHERE indrelid = " PG_TABLE " UNION ALL SELECT 'trigger', tgname, NULL FROM pg_trigger"
        " WHERE NOT tgisinternal AND tgrelid = " PG_TABLE
        " UNION ALL SELECT 'constraint', conname, NULL FROM pg_constraint"
        " WHERE conrelid = " PG_TABLE
        " UNION ALL SELECT 'row security of', relname, NULL FROM pg_class"
        " WHERE relrowsecurity AND oid = " PG_TABLE
        " UNION ALL SELECT 'grant', privilege_type, format('GRANT %s ON %I.%I TO %s%s',"
        " privilege_type, $1::text, $2::text, coalesce(nullif(grantee, 0)::regrole::text, "
        "'PUBLIC'),"
        " CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)"
        " FROM pg_class, aclexplode(relacl) WHERE oid = " PG_TABLE,
    .views =
        "SELECT DISTINCT relname, format('CREATE OR REPLACE VIEW %s %s AS %s',"
        " c.oid::regclass, 'WITH (' || array_to_string(reloptions, ', ') || ')',"
        " pg_get_viewdef(c.oid))"
        " FROM pg_depend JOIN pg_rewrite r ON r.oid = objid JOIN pg_class c ON c.oid = ev_class"
        " WHERE classid = 'pg_rewrite'::regclass AND c.oid <> refobjid"
        " AND refobjid = " PG_TABLE,
    .views_follow_renames = true,

    .try_lock = "SELECT pg_try_advisory_lock" PG_KEY "::integer",
    .unlock = "SELECT pg_advisory_unlock" PG_KEY,
    .rename = "ALTER TABLE $1 RENAME TO $3",
};

#define SQLITE_TABLES_LIKE " WHERE s.type IN ('table', 'view') AND s.name LIKE $2"

static const RouxOdbcVendor sqlite = {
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

    .tables = "SELECT name, upper(type) FROM sqlite_schema s" SQLITE_TABLES_LIKE,
    /* Listing the columns of a view that no longer works is an error. */
    .columns = "SELECT s.name, c.name FROM sqlite_schema s, pragma_table_info(s.name, 'main') c"
               " WHERE s.type = 'table' AND s.name LIKE $2 ORDER BY c.cid",
    .attachments = "SELECT type, name, NULL FROM sqlite_schema"
                   " WHERE type IN ('index', 'trigger') AND tbl_name = $2 COLLATE NOCASE",
    .views = "SELECT name, sql FROM sqlite_schema WHERE type = 'view'",

    .rename = "ALTER TABLE $1 RENAME TO $3",
};

static const RouxOdbcVendor *const vendors[] = {&roux_odbc_mariadb, &postgres, &sqlite,
                                                &roux_odbc_standard};

const RouxOdbcVendor *roux_odbc_find_vendor(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(vendors); i++)
        if (strcasestr(text, vendors[i]->name))
            return vendors[i];
    return &roux_odbc_standard;
}

const RouxOdbcVendor *roux_odbc_require_vendor(const char *name, RouxError **err)
{
    const char *names[G_N_ELEMENTS(vendors)];
    for (size_t i = 0; i < G_N_ELEMENTS(vendors); i++) {
        names[i] = vendors[i]->name;
        if (g_ascii_strcasecmp(name, names[i]) == 0)
            return vendors[i];
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no dialect \"%s\"", name);
    roux_error_suggest(err, name, names, G_N_ELEMENTS(names));
    return NULL;
}
