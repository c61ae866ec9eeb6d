
#include "base/base.h"
#include "base/suggest.h"
#include "connectors/odbc/vendor.h"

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

static const RouxOdbcVendor *const vendors[] = {&roux_odbc_mariadb, &roux_odbc_postgres,
                                                &roux_odbc_sqlite, &roux_odbc_standard};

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
