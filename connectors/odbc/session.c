#include "connectors/odbc/session.h"

#include "sql/lexer.h"
#include "sql/sql.h"

void *roux_odbc_encode(const RouxOdbc *self, const char *text)
{
    if (self->vendor->is_tamed || !text)
        return g_strdup(text);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_utf8_to_utf16(valid, -1, NULL, NULL, NULL);
}

char *roux_odbc_decode(const RouxOdbc *self, const void *text)
{
    if (!text)
        return NULL;
    if (self->vendor->is_tamed)
        return g_utf8_make_valid(text, -1);
    char *decoded = g_utf16_to_utf8(text, -1, NULL, NULL, NULL);
    return decoded ? decoded : g_strdup("\uFFFD");
}

/* Statements */

void roux_odbc_arm(RouxOdbc *self, SQLHSTMT statement)
{
    roux_watchdog_arm(self->watchdog, self->vendor->cancels_sideways ? self->idle : statement,
                      self->base.monitor);
}

SQLRETURN roux_odbc_disarm(RouxOdbc *self, SQLRETURN result)
{
    roux_watchdog_disarm(self->watchdog);
    return result;
}

SQLHSTMT roux_odbc_statement_new(RouxOdbc *self, RouxError **err)
{
    SQLHSTMT statement = NULL;
    if (!roux_monitor_check(self->base.monitor, err))
        return NULL;
    if (!SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_STMT, self->link, &statement))) {
        roux_odbc_fail(self, NULL, err);
        return NULL;
    }
    SQLSetStmtAttr(statement, SQL_ATTR_NOSCAN, ROUX_ODBC_INTEGER(SQL_NOSCAN_ON), 0);
    return statement;
}

void roux_odbc_statement_free(SQLHSTMT statement)
{
    if (statement)
        SQLFreeHandle(SQL_HANDLE_STMT, statement);
}

/* A driver that scans SQL knows only its own quotes, and would trip over these within others. */
static char quote_for(const RouxOdbc *self, const char *name)
{
    bool is_plain = !strpbrk(name, "'\";?{}") && !strstr(name, "--") && !strstr(name, "/*");
    return (char)(self->vendor->safer_quote && is_plain ? self->vendor->safer_quote
                                                        : self->name_quote);
}

/* A "name" is a name everywhere, whatever the database puts around one. */
static char *requote(const RouxOdbc *self, const char *sql)
{
    bool is_standard = self->name_quote == '"' && !self->vendor->safer_quote;
    g_autoptr(GArray) tokens = is_standard ? NULL : roux_sql_tokenize(&self->dialect, sql, NULL);
    g_autoptr(RouxRewrite) rewrite = roux_rewrite_new(sql, (RouxSpan){0, strlen(sql)});
    for (size_t i = 0; tokens && i < tokens->len; i++) {
        const RouxToken *token = &g_array_index(tokens, RouxToken, i);
        if (token->kind != ROUX_TOKEN_QUOTED_NAME || *token->text != '"')
            continue;
        g_autofree char *name = roux_token_unquote(token);
        g_autoptr(GString) quoted = g_string_new(NULL);
        roux_sql_name_within(quoted, quote_for(self, name), name);
        size_t start = (size_t)(token->text - sql);
        roux_rewrite_replace(rewrite, (RouxSpan){start, start + token->length}, quoted->str);
    }
    return g_strdup(roux_rewrite_text(rewrite));
}

static SQLHSTMT send_sql(RouxOdbc *self, const char *sql, bool executes, RouxError **err)
{
    g_auto(RouxOdbcStatement) statement = roux_odbc_statement_new(self, err);
    if (!statement)
        return NULL;
    g_autofree char *requoted = requote(self, sql);
    g_autofree void *text = roux_odbc_encode(self, requoted);
    roux_odbc_arm(self, statement);
    SQLRETURN result = SQL_ERROR;
    if (executes)
        result = ROUX_ODBC_TEXT_CALL(self, SQLExecDirect, statement, text, SQL_NTS);
    else
        result = ROUX_ODBC_TEXT_CALL(self, SQLPrepare, statement, text, SQL_NTS);
    roux_watchdog_disarm(self->watchdog);
    if (!SQL_SUCCEEDED(result) && result != SQL_NO_DATA) {
        roux_odbc_fail(self, statement, err);
        roux_odbc_blame(self, sql, err);
        return NULL;
    }
    return g_steal_pointer(&statement);
}

SQLHSTMT roux_odbc_prepare(RouxOdbc *self, const char *sql, RouxError **err)
{
    return send_sql(self, sql, false, err);
}

SQLHSTMT roux_odbc_execute(RouxOdbc *self, const char *sql, RouxError **err)
{
    return send_sql(self, sql, true, err);
}

bool roux_odbc_run(RouxOdbc *self, const char *sql, RouxError **err)
{
    g_auto(RouxOdbcStatement) statement = roux_odbc_execute(self, sql, err);
    return statement != NULL;
}

bool roux_odbc_run_take(RouxOdbc *self, char *sql, RouxError **err)
{
    g_autofree char *owned = sql;
    return roux_odbc_run(self, owned, err);
}

void roux_odbc_clean_up_take(RouxOdbc *self, char *sql)
{
    RouxMonitor *monitor = g_steal_pointer(&self->base.monitor);
    roux_odbc_run_take(self, sql, NULL);
    self->base.monitor = monitor;
}

/* Transactions */

static bool set_autocommit(RouxOdbc *self, SQLULEN value, RouxError **err)
{
    return !self->has_transactions ||
           SQL_SUCCEEDED(
               SQLSetConnectAttr(self->link, SQL_ATTR_AUTOCOMMIT, ROUX_ODBC_INTEGER(value), 0)) ||
           roux_odbc_fail(self, NULL, err);
}

bool roux_odbc_begin(RouxOdbc *self, RouxError **err)
{
    return self->is_amending || set_autocommit(self, SQL_AUTOCOMMIT_OFF, err);
}

bool roux_odbc_end(RouxOdbc *self, bool well, RouxError **err)
{
    if (!self->has_transactions || self->is_amending)
        return well;
    bool committed = well && (SQL_SUCCEEDED(SQLEndTran(SQL_HANDLE_DBC, self->link, SQL_COMMIT)) ||
                              roux_odbc_fail(self, NULL, err));
    /* Going back to autocommit would commit what a failed rollback has left. */
    if (committed || SQL_SUCCEEDED(SQLEndTran(SQL_HANDLE_DBC, self->link, SQL_ROLLBACK)))
        set_autocommit(self, SQL_AUTOCOMMIT_ON, NULL);
    return committed;
}

void roux_odbc_enter_schema(RouxOdbc *self)
{
    const char *schema = self->settings->schema;
    if (!schema || self->is_in_schema)
        return;
    g_autofree char *name = roux_odbc_format(self, "%I", schema);
    g_autofree char *text = roux_odbc_format(self, "%L", schema);
    self->is_in_schema =
        roux_odbc_run_take(self, roux_odbc_expand(self->vendor->use_schema, name, text), NULL);
}
