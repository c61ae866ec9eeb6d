/* The flow's udfs, as functions of SQL. */
#include "connectors/sqlite/database.h"

#include <math.h>

#include "base/number.h"
#include "base/type.h"
#include "connectors/sqlite/value.h"
#include "udf/caller.h"

/* What SQLite is told of a fault. The real error is kept beside it. */
#define FAULT_MESSAGE "a udf failed"

/* Without DIRECTONLY, a view or an index could make the file useless to other programs. */
enum { FLAGS = SQLITE_UTF8 | SQLITE_DIRECTONLY | SQLITE_DETERMINISTIC };

typedef struct {
    RouxSqlite *database;
    const RouxUdf *udf;
    RouxCaller *caller;
    RouxPlainCall *plain; /* may be NULL */
    RouxValue args[ROUX_UDF_MAX_ARGS];
} Function;

static void function_free(void *data)
{
    Function *function = data;
    roux_caller_free(function->caller);
    g_free(function);
}

/* Results */

static void give_time(sqlite3_context *context, const RouxValue *time)
{
    GString *text = g_string_new(NULL);
    roux_sqlite_print_time(text, time->type.kind, time->i64);
    sqlite3_result_text(context, g_string_free(text, false), -1, g_free);
}

static bool give_decimal(sqlite3_context *context, const RouxValue *decimal)
{
    double number = 0;
    roux_double_parse(decimal->text.bytes, decimal->text.length, &number);
    sqlite3_result_double(context, number);
    return roux_decimal_significant_digits(decimal->text.bytes, decimal->text.length) <=
           ROUX_DOUBLE_DIGITS;
}

static void give_bytes(sqlite3_context *context, const RouxValue *value)
{
    const char *bytes = value->text.length ? value->text.bytes : ""; /* NULL would be NULL */
    if (value->type.kind == ROUX_TEXT)
        sqlite3_result_text64(context, bytes, value->text.length, SQLITE_TRANSIENT, SQLITE_UTF8);
    else
        sqlite3_result_blob64(context, bytes, value->text.length, SQLITE_TRANSIENT);
}

/* False if SQLite would hold another value: NULL for NaN, and a long decimal rounded. The common
 * kinds come first. */
static inline bool give(sqlite3_context *context, const RouxValue *result)
{
    RouxKind kind = result->type.kind;
    if (kind == ROUX_INTEGER || kind == ROUX_BOOLEAN) {
        sqlite3_result_int64(context, result->i64);
        return true;
    }
    if (kind == ROUX_DOUBLE) {
        sqlite3_result_double(context, result->f64);
        return !isnan(result->f64);
    }
    if (kind == ROUX_DECIMAL)
        return give_decimal(context, result);
    (roux_kind_is_time(kind) ? give_time : give_bytes)(context, result);
    return true;
}

/* Faults */

static RouxError *refuse_result(const RouxUdf *udf, const RouxValue *args, const RouxValue *result)
{
    RouxError *error = NULL;
    g_autofree char *shown = roux_value_excerpt(result);
    roux_error_set(&error, ROUX_ERROR_DATA, "it returned %s, which SQLite cannot store", shown);
    if (result->type.kind == ROUX_DECIMAL)
        roux_error_hint(&error, "SQLite keeps %d digits. Round it, or return it as text.",
                        ROUX_DOUBLE_DIGITS);
    else
        roux_error_hint(&error, "Leave out such rows, or have the function return NULL.");
    roux_udf_name_call(udf, args, &error);
    return error;
}

static void fail_take(sqlite3_context *context, RouxSqlite *database, RouxError *error)
{
    if (error->code == ROUX_ERROR_DATA)
        roux_error_hint(&error, "One such row fails the whole statement. To reject only the row, "
                                "use step.apply in a prepare recipe with \"max_rejects\".");
    roux_error_free(database->udf_fault);
    database->udf_fault = error;
    sqlite3_result_error(context, FAULT_MESSAGE, -1);
}

RouxError *roux_sqlite_take_udf_fault(RouxSqlite *self)
{
    bool is_current = g_str_equal(sqlite3_errmsg(self->db), FAULT_MESSAGE);
    return is_current ? g_steal_pointer(&self->udf_fault) : NULL;
}

/* Calling */

/* The caller would make this conversion too, but it is common enough to deserve a short cut. */
static inline void read_argument(sqlite3_value *stored, RouxKind wanted, RouxValue *value)
{
    roux_sqlite_read_value(stored, value);
    if (wanted == ROUX_DOUBLE && value->type.kind == ROUX_INTEGER &&
        value->i64 == (int32_t)value->i64) {
        value->type.kind = ROUX_DOUBLE;
        value->f64 = (double)value->i64;
    }
}

/* Not inlined, so that the short cut does not pay for its registers. */
G_GNUC_NO_INLINE static void call_with_any(sqlite3_context *context, Function *function,
                                           sqlite3_value **args)
{
    const RouxUdf *udf = function->udf;
    RouxSqlite *database = function->database;
    for (size_t i = 0; i < udf->n_args; i++)
        read_argument(args[i], udf->args[i].kind, &function->args[i]);
    RouxValue result;
    RouxError *error = NULL;
    if (!roux_caller_call(function->caller, function->args, &result, database->base.monitor,
                          &error))
        fail_take(context, database, error);
    else if (!result.is_null && !give(context, &result))
        fail_take(context, database, refuse_result(udf, function->args, &result));
    function->plain = roux_caller_plain(function->caller);
}

/* False unless each is stored as a number of the type that its argument has. */
static bool read_numbers(sqlite3_value **stored, int n_args, RouxValue *args)
{
    for (int i = 0; i < n_args; i++) {
        int type = sqlite3_value_type(stored[i]);
        if (type == SQLITE_INTEGER && args[i].type.kind == ROUX_INTEGER)
            args[i].i64 = sqlite3_value_int64(stored[i]);
        else if (type == SQLITE_FLOAT && args[i].type.kind == ROUX_DOUBLE)
            args[i].f64 = sqlite3_value_double(stored[i]);
        else
            return false;
    }
    return true;
}

static void call(sqlite3_context *context, int n_args, sqlite3_value **args)
{
    Function *function = sqlite3_user_data(context);
    RouxPlainCall *plain = function->plain;
    if (!plain || !read_numbers(args, n_args, plain->args)) {
        call_with_any(context, function, args);
        return;
    }
    RouxSqlite *database = function->database;
    RouxError *error = NULL;
    if (!roux_plain_call(plain, database->base.monitor, &error))
        fail_take(context, database, error);
    else if (!give(context, &plain->result))
        fail_take(context, database, refuse_result(function->udf, plain->args, &plain->result));
}

bool roux_sqlite_add_udfs(RouxSqlite *self, sqlite3 *db, RouxError **err)
{
    for (const RouxUdf *const *udf = self->udfs; udf && *udf; udf++) {
        Function *function = g_new(Function, 1);
        *function = (Function){.database = self, .udf = *udf, .caller = roux_caller_new(*udf)};
        int status = sqlite3_create_function_v2(db, (*udf)->name, (int)(*udf)->n_args, FLAGS,
                                                function, call, NULL, NULL, function_free);
        if (status != SQLITE_OK) {
            roux_error_set(err, ROUX_ERROR_USAGE, "SQLite cannot have a function of that name");
            return roux_udf_blame(*udf, err);
        }
    }
    return true;
}

bool roux_sqlite_has_function(const char *name, size_t n_args)
{
    g_autoptr(sqlite3) db = NULL;
    g_autoptr(sqlite3_stmt) lookup = NULL;
    g_autofree char *count = g_strdup_printf("%zu", n_args);
    g_autofree char *sql = ROUX_SQLITE_SQL(
        "SELECT 1 FROM pragma_function_list WHERE name = %L AND (narg < 0 OR narg = %s)"
        " UNION ALL SELECT 1 FROM pragma_module_list WHERE name = %L",
        name, count, name);
    return g_str_has_prefix(name, "pragma_") ||
           (sqlite3_open(":memory:", &db) == SQLITE_OK &&
            sqlite3_prepare_v2(db, sql, -1, &lookup, NULL) == SQLITE_OK &&
            sqlite3_step(lookup) == SQLITE_ROW);
}
