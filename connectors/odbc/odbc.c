#include "connectors/odbc/odbc.h"

#include "connectors/odbc/connect.h"
#include "connectors/odbc/inspect.h"
#include "connectors/odbc/ledger.h"
#include "connectors/odbc/load.h"
#include "connectors/odbc/lock.h"
#include "connectors/odbc/publish.h"
#include "connectors/odbc/query.h"
#include "connectors/odbc/stage.h"

const RouxConnector roux_odbc_connector = {
    .struct_size = sizeof(RouxConnector),
    .name = "odbc",
    .url_prefixes = (const char *const[]){ROUX_ODBC_PREFIX, NULL},
    .dialect = &roux_odbc_standard_dialect,
    .open = roux_odbc_open,
    .close = roux_odbc_close,
    .read_ledger = roux_odbc_read_ledger,
    .lock = roux_odbc_lock,
    .stage = roux_odbc_stage,
    .publish = roux_odbc_publish,
    .unlock = roux_odbc_unlock,
    .query = roux_odbc_query,
    .load_temporary = roux_odbc_load_temporary,
    .guess_dialect = roux_odbc_guess_dialect,
    .amend = roux_odbc_amend,
    .drop = roux_odbc_drop,
    .has_ledger = roux_odbc_has_ledger,
    .lacks_logins = roux_odbc_lacks_logins,
    .inspect = roux_odbc_inspect_query,
};
