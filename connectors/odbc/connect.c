#include "connectors/odbc/connect.h"

#include <odbcinst.h>

#include "connectors/odbc/cursor.h"
#include "connectors/odbc/driver.h"
#include "connectors/odbc/keywords.h"
#include "connectors/odbc/lock.h"
#include "connectors/odbc/odbc.h"

#define DIALECT_KEYWORD "RouxDialect"

enum { LOGIN_TIMEOUT_S = 10 };

static RouxKeywords *parse_url(const char *url, RouxError **err)
{
    return roux_keywords_parse(url + strlen(ROUX_ODBC_PREFIX), err);
}

static const RouxOdbcVendor *guess_vendor(const RouxKeywords *keywords, RouxError **err)
{
    const char *named = roux_keywords_get(keywords, DIALECT_KEYWORD);
    if (named)
        return roux_odbc_require_vendor(named, err);
    const char *driver = roux_keywords_get(keywords, "Driver");
    const char *source = roux_keywords_get(keywords, "DSN");
    char sources_driver[256] = "";
    if (source)
        SQLGetPrivateProfileString(source, "Driver", "", sources_driver, sizeof sources_driver,
                                   "odbc.ini");
    return roux_odbc_find_vendor(driver ? driver : sources_driver);
}

static const RouxOdbcVendor *likely_vendor(const char *url)
{
    g_autoptr(RouxKeywords) keywords = parse_url(url, NULL);
    const RouxOdbcVendor *vendor = keywords ? guess_vendor(keywords, NULL) : NULL;
    return vendor ? vendor : &roux_odbc_standard;
}

const RouxDialect *roux_odbc_guess_dialect(const char *url)
{
    return likely_vendor(url)->dialect;
}

bool roux_odbc_lacks_logins(const char *url)
{
    return likely_vendor(url)->lacks_logins;
}

static bool hint_at_drivers(const RouxOdbc *self, RouxError **err)
{
    g_autoptr(GString) names = g_string_new(NULL);
    SQLCHAR name[256];
    SQLSMALLINT length = 0;
    while (
        SQL_SUCCEEDED(SQLDrivers(self->environment, names->len ? SQL_FETCH_NEXT : SQL_FETCH_FIRST,
                                 name, sizeof name, &length, NULL, 0, &length)))
        g_string_append_printf(names, "%s{%s}", names->len ? ", " : "", name);
    return roux_error_hint(err, "Install the driver, or correct Driver= or DSN=. Installed: %s.",
                           names->len ? names->str : "none");
}

static bool fail_to_connect(const RouxOdbc *self, const RouxKeywords *keywords, RouxError **err)
{
    char state[SQL_SQLSTATE_SIZE + 1];
    g_autoptr(GString) message = roux_odbc_diagnostics(self, SQL_HANDLE_DBC, self->link, state);
    roux_keywords_hide_secrets(keywords, message);
    bool lacks_driver = g_str_has_prefix(state, "IM") || g_str_equal(state, "01000");
    roux_error_set(err, lacks_driver ? ROUX_ERROR_USAGE : ROUX_ERROR_CONNECTION,
                   lacks_driver ? "cannot load its ODBC driver: %s" : "cannot connect: %s",
                   message->str);
    roux_error_transient(err, g_str_has_prefix(state, "08")
                                  ? !strstr(message->str, "authentication")
                                  : g_str_has_prefix(state, "HY"));
    if (lacks_driver)
        return hint_at_drivers(self, err);
    if (g_str_has_prefix(state, "28"))
        return roux_error_hint(err, "Check UID and PWD in the connection string.");
    return roux_error_hint(err, "Check the connection string, and that the server is running.");
}

/* Left to itself, the driver makes whatever file it is not given or does not find. */
static bool locate_file(const RouxOdbc *self, RouxKeywords *keywords, RouxError **err)
{
    const char *keyword = self->vendor->path_keyword;
    const char *path = keyword ? roux_keywords_get(keywords, keyword) : NULL;
    if (keyword && !path && !roux_keywords_get(keywords, "DSN")) {
        roux_error_set(err, ROUX_ERROR_USAGE, "its connection string names no file");
        return roux_error_hint(err, "Add %s=PATH.", keyword);
    }
    if (!path || *path == ':')
        return true;
    g_autofree char *base = g_canonicalize_filename(self->settings->base_dir, NULL);
    g_autofree char *whole = g_canonicalize_filename(path, base);
    if (self->settings->read_only && !g_file_test(whole, G_FILE_TEST_EXISTS)) {
        roux_error_set(err, ROUX_ERROR_NOT_FOUND, "database %s does not exist", whole);
        return roux_error_hint(err, "Check the path in the URL; it starts at the flow's folder.");
    }
    roux_keywords_set(keywords, keyword, whole);
    return true;
}

static char *connection_string(const RouxOdbc *self, RouxKeywords *keywords)
{
    const RouxOdbcVendor *vendor = self->vendor;
    roux_keywords_set(keywords, DIALECT_KEYWORD, NULL);
    if (vendor->driver_options)
        roux_keywords_set_all(keywords, vendor->driver_options);
    return roux_keywords_join(keywords);
}

static bool connect_as(RouxOdbc *self, const RouxOdbcVendor *vendor, RouxError **err)
{
    self->vendor = vendor;
    self->dialect = *vendor->dialect;
    g_autoptr(RouxKeywords) keywords = parse_url(self->settings->url, NULL);
    if (!locate_file(self, keywords, err))
        return false;
    g_autofree char *joined = connection_string(self, keywords);
    g_autofree void *text = roux_odbc_encode(self, joined);
    SQLAllocHandle(SQL_HANDLE_DBC, self->environment, &self->link);
    SQLSetConnectAttr(self->link, SQL_ATTR_LOGIN_TIMEOUT, ROUX_ODBC_INTEGER(LOGIN_TIMEOUT_S), 0);
    return SQL_SUCCEEDED(ROUX_ODBC_TEXT_CALL(self, SQLDriverConnect, self->link, NULL, text,
                                             SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT)) ||
           fail_to_connect(self, keywords, err);
}

static void disconnect(RouxOdbc *self)
{
    g_clear_pointer(&self->idle, roux_odbc_statement_free);
    if (!self->link)
        return;
    SQLDisconnect(self->link);
    SQLFreeHandle(SQL_HANDLE_DBC, g_steal_pointer(&self->link));
}

/* A driver needs its options before it connects, so a wrong guess means connecting again. */
static bool connect_to_vendor(RouxOdbc *self, RouxError **err)
{
    g_autoptr(RouxKeywords) keywords = parse_url(self->settings->url, err);
    const RouxOdbcVendor *guess = keywords ? guess_vendor(keywords, err) : NULL;
    if (!guess || !connect_as(self, guess, err))
        return false;
    const RouxOdbcVendor *found = roux_odbc_find_vendor(roux_odbc_info(self, SQL_DBMS_NAME));
    if (found == guess || roux_keywords_get(keywords, DIALECT_KEYWORD))
        return true;
    disconnect(self);
    return connect_as(self, found, err);
}

/* The answer to a question that not every database understands. */
static const char *ask(RouxOdbc *self, const char *sql)
{
    g_autoptr(json_t) rows = sql ? roux_odbc_fetch_take(self, g_strdup(sql), NULL) : NULL;
    const char *answer = roux_json_cell(rows, 0, 0);
    return answer ? g_string_chunk_insert(self->strings, answer) : NULL;
}

static bool find_schema(RouxOdbc *self, RouxError **err)
{
    const char *schema = self->settings->schema;
    if (schema && !self->has_schemas) {
        roux_error_set(err, ROUX_ERROR_USAGE, "%s has no schemas", self->dialect.name);
        return roux_error_hint(err, "Remove \"schema\" from the connection.");
    }
    self->base.default_schema = schema ? schema : ask(self, self->vendor->current_schema);
    if (!self->base.default_schema && self->schemas_are_catalogs && !self->vendor->is_tamed)
        self->base.default_schema = roux_odbc_info(self, SQL_DATABASE_NAME);
    return true;
}

static bool configure(RouxOdbc *self, RouxError **err)
{
    const RouxOdbcVendor *vendor = self->vendor;
    if (!(self->idle = roux_odbc_statement_new(self, err)) || !roux_odbc_ask_driver(self, err))
        return false;
    for (const char *const *sql = vendor->setup; sql && *sql; sql++)
        if (!roux_odbc_run(self, *sql, err))
            return false;
    self->base.version = ask(self, vendor->version);
    if (!self->base.version)
        self->base.version = roux_odbc_info(self, SQL_DBMS_VER);
    return find_schema(self, err) && (!self->settings->read_only || !vendor->read_only ||
                                      roux_odbc_run(self, vendor->read_only, err));
}

RouxConn *roux_odbc_open(const RouxConnSettings *settings, G_GNUC_UNUSED bool create,
                         RouxMonitor *monitor, RouxError **err)
{
    RouxOdbc *self = g_new(RouxOdbc, 1);
    *self = (RouxOdbc){
        .base = {.dialect = &self->dialect, .monitor = monitor},
        .settings = settings,
        .watchdog = roux_watchdog_new(),
        .strings = g_string_chunk_new(256),
        .name_quote = '"',
        .temporaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .ledgers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .outputs = g_ptr_array_new_with_free_func(roux_odbc_output_free),
    };
    SQLAllocHandle(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &self->environment);
    SQLSetEnvAttr(self->environment, SQL_ATTR_ODBC_VERSION, ROUX_ODBC_INTEGER(SQL_OV_ODBC3), 0);
    if (connect_to_vendor(self, err) && configure(self, err))
        return &self->base;
    roux_odbc_close(&self->base);
    return NULL;
}

void roux_odbc_close(RouxConn *conn)
{
    RouxOdbc *self = (RouxOdbc *)conn;
    roux_odbc_unlock(conn);
    roux_watchdog_free(self->watchdog);
    disconnect(self);
    SQLFreeHandle(SQL_HANDLE_ENV, self->environment);
    g_ptr_array_unref(self->outputs);
    g_hash_table_unref(self->ledgers);
    g_hash_table_unref(self->temporaries);
    g_string_chunk_free(self->strings);
    g_free(self);
}
