#include "connectors/postgres/postgres.h"

#include "base/type.h"
#include "connectors/postgres/amend.h"
#include "connectors/postgres/connect.h"
#include "connectors/postgres/functions.h"
#include "connectors/postgres/inspect.h"
#include "connectors/postgres/ledger.h"
#include "connectors/postgres/lock.h"
#include "connectors/postgres/publish.h"
#include "connectors/postgres/query.h"
#include "connectors/postgres/stage.h"

const RouxDialect roux_postgres_dialect = {
    .name = "PostgreSQL",
    .dollar_strings = true,
    .escape_strings = true,
    .nested_comments = true,
    .row_limit = {"LIMIT ", ""},
    .materializes = true,
    .assigns_rows = true,
    .max_name_bytes = 63,
    .max_columns = 1600,
    .max_decimal_digits = ROUX_MAX_DECIMAL_DIGITS,
    .type_names =
        {
            [ROUX_BOOLEAN] = "boolean",
            [ROUX_INTEGER] = "bigint",
            [ROUX_DOUBLE] = "double precision",
            [ROUX_DECIMAL] = "numeric",
            [ROUX_TEXT] = "text",
            [ROUX_DATE] = "date",
            [ROUX_TIMESTAMP] = "timestamp",
            [ROUX_TIMESTAMPTZ] = "timestamptz",
            [ROUX_BLOB] = "bytea",
        },
    .literals =
        {
            /* Quoted, so that it does not pass through numeric, which has no negative zero. */
            [ROUX_DOUBLE] = {"CAST('", "' AS double precision)"},
            [ROUX_BLOB] = {"CAST('\\x", "' AS bytea)"},
        },
    .infinity = "CAST('Infinity' AS double precision)",
    .nan = "CAST('NaN' AS double precision)",
    .byte_order = {"", " COLLATE \"C\""},
    .catalog_prefix = "pg_",
    .functions = roux_postgres_functions,
    .group_mark = '\\',
    .fence = "OFFSET 0",
};

static const char *const url_prefixes[] = {"postgresql://", "postgres://", NULL};

const RouxConnector roux_postgres_connector = {
    .struct_size = sizeof(RouxConnector),
    .name = "postgresql",
    .url_prefixes = url_prefixes,
    .dialect = &roux_postgres_dialect,
    .open = roux_pg_open,
    .close = roux_pg_close,
    .read_ledger = roux_pg_read_ledger,
    .lock = roux_pg_lock,
    .stage = roux_pg_stage,
    .publish = roux_pg_publish,
    .unlock = roux_pg_unlock,
    .query = roux_pg_query,
    .load_temporary = roux_pg_load_temporary,
    .amend = roux_pg_amend,
    .query_temporary = roux_pg_query_temporary,
    .drop = roux_pg_drop,
    .has_ledger = roux_pg_has_ledger,
    .holds_archives = true,
    .impatient_sql = "SET lock_timeout = 1000",
    .inspect = roux_pg_inspect_query,
};
