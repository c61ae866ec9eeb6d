/* Opening a database, and the hooks through which SQLite asks whether to go on. */
#include "connectors/sqlite/database.h"

#include "base/monitor.h"
#include "connectors/common/turns.h"
#include "connectors/sqlite/inspect.h"

#define URL_PREFIX "sqlite:"
#define IN_MEMORY ":memory:"

enum { OPCODES_PER_CHECK = 10000 };

static const RouxGuarantees guarantees = {
    .whole_swap = true,
    .one_commit = true,
    .shared_locks = true,
    .guards_attachments = true,
    .enforces_read_only = true,
    .amends = true,
};

static const char *const pragmas =
    /* Only a new file takes this. Larger pages load faster, but every table fills at least one. */
    "PRAGMA page_size = 16384;"
    "PRAGMA cache_size = -16384;"
    "PRAGMA journal_size_limit = 67108864;"
    /* Debian's default writes zeros over a dropped table, which doubles the log. */
    "PRAGMA secure_delete = OFF;";

static int must_stop(void *data)
{
    const RouxSqlite *self = data;
    return !roux_monitor_check(self->base.monitor, NULL);
}

static int keep_waiting(void *data, int attempt)
{
    const RouxSqlite *self = data;
    if (attempt == ROUX_TRIES_BEFORE_NOTICE)
        roux_monitor_notice(self->base.monitor, "waiting for another user of %s", self->path);
    return roux_monitor_pause(self->base.monitor, attempt, NULL);
}

static int authorize(void *data, int action, G_GNUC_UNUSED const char *first,
                     G_GNUC_UNUSED const char *second, G_GNUC_UNUSED const char *schema,
                     G_GNUC_UNUSED const char *view)
{
    RouxSqlite *self = data;
    if (!self->in_user_sql || (action != SQLITE_TRANSACTION && action != SQLITE_SAVEPOINT))
        return SQLITE_OK;
    if (self->locked)
        return SQLITE_DENY;
    self->catalog_version = -1; /* a rollback reuses version numbers */
    return SQLITE_OK;
}

static char *path_of(const RouxConnSettings *settings, RouxError **err)
{
    const char *path = settings->url + strlen(URL_PREFIX);
    bool names_host = g_str_has_prefix(path, "//") && path[2] != '/';
    if (!*path || names_host) {
        roux_error_set(err, ROUX_ERROR_USAGE, "a SQLite URL is \"sqlite:\" followed by a path");
        roux_error_hint(err, "Write sqlite:warehouse.db, or sqlite:/data/warehouse.db.");
        return NULL;
    }
    if (g_path_is_absolute(path) || g_str_equal(path, IN_MEMORY))
        return g_strdup(path);
    /* With a folder in front, SQLite cannot take the name for a URI. */
    return g_build_filename(settings->base_dir ? settings->base_dir : ".", path, NULL);
}

static bool prepare_path(const char *path, bool create, RouxError **err)
{
    if (g_str_equal(path, IN_MEMORY) || g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (!create) {
        roux_error_set(err, ROUX_ERROR_NOT_FOUND, "database %s does not exist", path);
        return roux_error_hint(err, "Check the path in the URL; it starts at the flow's folder.");
    }
    g_autofree char *dir = g_path_get_dirname(path);
    return g_mkdir_with_parents(dir, 0777) == 0 ||
           roux_error_errno(err, "cannot make the folder %s", dir);
}

static bool connect_to_file(RouxSqlite *self, int flags, RouxError **err)
{
    if (sqlite3_open_v2(self->path, &self->db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return roux_sqlite_fail(self, err);
    /* Otherwise a misspelt "column" is a string. */
    sqlite3_db_config(self->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(self->db, SQLITE_DBCONFIG_DQS_DDL, 0, NULL);
    sqlite3_progress_handler(self->db, OPCODES_PER_CHECK, must_stop, self);
    sqlite3_busy_handler(self->db, keep_waiting, self);
    sqlite3_set_authorizer(self->db, authorize, self);
    return roux_sqlite_add_udfs(self, self->db, err) && roux_sqlite_run(self, pragmas, err);
}

static void close_database(RouxConn *conn)
{
    RouxSqlite *self = (RouxSqlite *)conn;
    self->base.monitor = NULL;
    sqlite3_close(self->db);
    g_hash_table_unref(self->temporaries);
    g_hash_table_unref(self->staged);
    g_hash_table_unref(self->catalog);
    roux_error_free(self->udf_fault);
    g_free(self->path);
    g_free(self);
}

static RouxConn *open_database(const RouxConnSettings *settings, bool create, RouxMonitor *monitor,
                               RouxError **err)
{
    create = create && !settings->read_only;
    g_autofree char *path = path_of(settings, err);
    if (!path || !roux_sqlite_check_schema(settings->schema, err) ||
        !prepare_path(path, create, err))
        return NULL;

    RouxSqlite *self = g_new(RouxSqlite, 1);
    *self = (RouxSqlite){
        /* No default schema: a file with "main" written into a view cannot be attached. */
        .base = {.dialect = &roux_sqlite_dialect,
                 .server = roux_sqlite_dialect.name,
                 .version = sqlite3_libversion(),
                 .guarantees = guarantees,
                 .monitor = monitor},
        .path = g_steal_pointer(&path),
        .temporaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .staged = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .udfs = settings->udfs,
        .catalog =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        .catalog_version = -1,
    };
    int access = settings->read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    if (!connect_to_file(self, access | (create ? SQLITE_OPEN_CREATE : 0), err)) {
        close_database(&self->base);
        return NULL;
    }
    return &self->base;
}

static bool lacks_logins(G_GNUC_UNUSED const char *url)
{
    return true;
}

const RouxConnector roux_sqlite_connector = {
    .struct_size = sizeof(RouxConnector),
    .name = "sqlite",
    .url_prefixes = (const char *const[]){URL_PREFIX, NULL},
    .dialect = &roux_sqlite_dialect,
    .single_writer = true,
    .open = open_database,
    .close = close_database,
    .read_ledger = roux_sqlite_read_ledger,
    .lock = roux_sqlite_lock,
    .stage = roux_sqlite_stage,
    .publish = roux_sqlite_publish,
    .unlock = roux_sqlite_unlock,
    .query = roux_sqlite_query,
    .load_temporary = roux_sqlite_load_temporary,
    .amend = roux_sqlite_amend,
    .drop = roux_sqlite_drop,
    .has_ledger = roux_sqlite_has_ledger,
    .lacks_logins = lacks_logins,
    .inspect = roux_sqlite_inspect_query,
    .holds_archives = true,
    .impatient_sql = "PRAGMA busy_timeout = 1000",
    .durable_sql = "PRAGMA synchronous = FULL",
    .runs_udfs = true,
    .has_function = roux_sqlite_has_function,
};
