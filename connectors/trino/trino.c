#include "connectors/trino/trino.h"

#include "connectors/trino/connect.h"
#include "connectors/trino/drop.h"
#include "connectors/trino/functions.h"
#include "connectors/trino/ledger.h"
#include "connectors/trino/publish.h"
#include "connectors/trino/query.h"
#include "connectors/trino/stage.h"
#include "connectors/trino/temporary.h"

const RouxDialect roux_trino_dialect = {
    .name = "Trino",
    .names_ignore_case = true,
    .recursion_is_strict = true,
    .max_cte_copies = 50,
    .row_limit = {"LIMIT ", ""},
    .max_decimal_digits = 38,
    .type_names =
        {
            [ROUX_BOOLEAN] = "boolean",
            [ROUX_INTEGER] = "bigint",
            [ROUX_DOUBLE] = "double",
            [ROUX_DECIMAL] = "decimal",
            [ROUX_TEXT] = "varchar",
            [ROUX_DATE] = "date",
            [ROUX_TIMESTAMP] = "timestamp(6)",
            [ROUX_TIMESTAMPTZ] = "timestamp(6) with time zone",
            [ROUX_BLOB] = "varbinary",
        },
    .literals =
        {
            [ROUX_DOUBLE] = {"DOUBLE '", "'"},
            [ROUX_DECIMAL] = {"DECIMAL '", "'"}, /* a bare whole number must fit 64 bits */
            [ROUX_TIMESTAMPTZ] = {"TIMESTAMP '", " UTC'"},
        },
    .infinity = "infinity()",
    .nan = "nan()",
    .has_catalogs = true,
    .functions = roux_trino_functions,
    .group_mark = '$',
};

static const char *const url_prefixes[] = {"trino://", "trino+https://", NULL};

const RouxConnector roux_trino_connector = {
    .struct_size = sizeof(RouxConnector),
    .name = "trino",
    .url_prefixes = url_prefixes,
    .dialect = &roux_trino_dialect,
    .open = roux_trino_open,
    .close = roux_trino_close,
    .read_ledger = roux_trino_read_ledger,
    .lock = roux_trino_lock,
    .stage = roux_trino_stage,
    .publish = roux_trino_publish,
    .unlock = roux_trino_unlock,
    .query = roux_trino_query,
    .load_temporary = roux_trino_load_temporary,
    .drop = roux_trino_drop,
    .has_ledger = roux_trino_has_ledger,
    .holds_archives = true,
};
