/* PostgreSQL's entry among the vendors. */
#include "connectors/postgres/postgres.h"
#include "connectors/odbc/inspect.h"
#include "connectors/odbc/vendor.h"

#define TABLE_OID "to_regclass(format('%I.%I', $1::text, $2::text))"
#define OF_TABLES_LIKE                                                                             \
    " WHERE relnamespace = to_regnamespace(quote_ident($1)) AND relname LIKE $2"                   \
    " AND relkind NOT IN ('i', 'I')"

const RouxOdbcVendor roux_odbc_postgres = {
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
              " FROM pg_class" OF_TABLES_LIKE,
    .columns = "SELECT relname, attname FROM pg_class c JOIN pg_attribute"
               " ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped" OF_TABLES_LIKE
               " ORDER BY attnum",
    .attachments =
        "SELECT 'index', relname::text, NULL FROM pg_index JOIN pg_class c ON c.oid = indexrelid"
        " WHERE indrelid = " TABLE_OID " UNION ALL SELECT 'trigger', tgname, NULL FROM pg_trigger"
        " WHERE NOT tgisinternal AND tgrelid = " TABLE_OID
        " UNION ALL SELECT 'constraint', conname, NULL FROM pg_constraint"
        " WHERE conrelid = " TABLE_OID
        " UNION ALL SELECT 'row security of', relname, NULL FROM pg_class"
        " WHERE relrowsecurity AND oid = " TABLE_OID
        " UNION ALL SELECT 'grant', privilege_type, format('GRANT %s ON %I.%I TO %s%s',"
        " privilege_type, $1::text, $2::text, coalesce(nullif(grantee, 0)::regrole::text, "
        "'PUBLIC'),"
        " CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)"
        " FROM pg_class, aclexplode(relacl) WHERE oid = " TABLE_OID,
    .views =
        "SELECT DISTINCT relname, format('CREATE OR REPLACE VIEW %s %s AS %s',"
        " c.oid::regclass, 'WITH (' || array_to_string(reloptions, ', ') || ')',"
        " pg_get_viewdef(c.oid))"
        " FROM pg_depend JOIN pg_rewrite r ON r.oid = objid JOIN pg_class c ON c.oid = ev_class"
        " WHERE classid = 'pg_rewrite'::regclass AND c.oid <> refobjid"
        " AND refobjid = " TABLE_OID,
    .views_follow_renames = true,

    .try_lock = "SELECT pg_try_advisory_lock" ROUX_PG_LOCK_KEY "::integer",
    .unlock = "SELECT pg_advisory_unlock" ROUX_PG_LOCK_KEY,
    .rename = "ALTER TABLE $1 RENAME TO $3",
};
