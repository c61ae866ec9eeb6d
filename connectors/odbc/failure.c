/* A driver's diagnostics, as errors. */
#include "connectors/odbc/session.h"
#include "sql/lexer.h"

enum { MAX_DIAGNOSTICS = 20, MAX_MESSAGE_CHARACTERS = 2048 };

/* Each layer that a message passes through puts its name in front, in brackets. */
static const char *without_senders(const char *message)
{
    while (*message == '[' && strchr(message, ']'))
        message = strchr(message, ']') + 1;
    return message;
}

GString *roux_odbc_diagnostics(const RouxOdbc *self, SQLSMALLINT kind, SQLHANDLE handle,
                               char state[SQL_SQLSTATE_SIZE + 1])
{
    GString *all = g_string_new(NULL);
    *state = '\0';
    for (int record = 1; record <= MAX_DIAGNOSTICS; record++) {
        SQLWCHAR raw_state[SQL_SQLSTATE_SIZE + 1] = {0}, raw[MAX_MESSAGE_CHARACTERS + 1] = {0};
        SQLINTEGER native = 0;
        SQLSMALLINT length = 0;
        if (!SQL_SUCCEEDED(ROUX_ODBC_TEXT_CALL(self, SQLGetDiagRec, kind, handle,
                                               (SQLSMALLINT)record, (void *)raw_state, &native,
                                               (void *)raw, MAX_MESSAGE_CHARACTERS, &length)))
            break;
        g_autofree char *code = roux_odbc_decode(self, raw_state);
        g_autofree char *message = g_strdelimit(roux_odbc_decode(self, raw), "\r\n\t", ' ');
        if (record == 1)
            g_strlcpy(state, code, SQL_SQLSTATE_SIZE + 1);
        g_string_append_printf(all, "%s%s (SQLSTATE %s)", all->len ? "; " : "",
                               without_senders(g_strstrip(message)), code);
    }
    return all->len ? all : g_string_append(all, "the driver failed, and gave no reason");
}

static bool is_lost(RouxOdbc *self, const char *state)
{
    SQLULEN dead = SQL_CD_FALSE;
    SQLGetConnectAttr(self->link, SQL_ATTR_CONNECTION_DEAD, &dead, 0, NULL);
    return dead == SQL_CD_TRUE || g_str_has_prefix(state, "08");
}

bool roux_odbc_fail(RouxOdbc *self, SQLHSTMT statement, RouxError **err)
{
    if (!err || !roux_monitor_check(self->base.monitor, err))
        return false;
    char state[SQL_SQLSTATE_SIZE + 1];
    g_autoptr(GString) message =
        roux_odbc_diagnostics(self, statement ? SQL_HANDLE_STMT : SQL_HANDLE_DBC,
                              statement ? statement : self->link, state);
    if (!is_lost(self, state)) {
        roux_error_set(err, ROUX_ERROR_SQL, "%s", message->str);
        return roux_error_transient(err, g_str_has_prefix(state, "40")); /* a deadlock */
    }
    roux_error_set(err, ROUX_ERROR_CONNECTION, "lost the connection to %s: %s", self->dialect.name,
                   message->str);
    return roux_error_hint(err, "Check that the server is up, and that no one value is larger than "
                                "it accepts; then build again.");
}

static bool is_quoted_in(const char *message, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = message; length && (at = strstr(at, name)); at++) {
        bool starts =
            at > message && (strchr("'\"`.", at[-1]) || (at > message + 1 && at[-2] == ':'));
        if (starts && (strchr("'\"`", at[length]) || g_str_has_prefix(at + length, " (")))
            return true;
    }
    return false;
}

/* ODBC gives no position, but a message often quotes the rest of the text, or the name at fault. */
static long find_position(const RouxDialect *dialect, const char *sql, const char *message)
{
    enum { QUOTED_BYTES = 16 };
    g_autoptr(GArray) tokens = roux_sql_tokenize(dialect, sql, NULL);
    const char *near = strstr(message, " near '");
    for (size_t i = 0; tokens && i + 1 < tokens->len; i++) {
        const RouxToken *token = &g_array_index(tokens, RouxToken, i);
        g_autofree char *name = roux_token_is_name(token) ? roux_token_unquote(token) : NULL;
        if (near ? strncmp(near + strlen(" near '"), token->text,
                           MIN(strcspn(token->text, "\r\n\t"), QUOTED_BYTES)) == 0
                 : name && !roux_token_is(token, "select where on") && is_quoted_in(message, name))
            return token->text - sql;
    }
    return -1;
}

bool roux_odbc_blame(const RouxOdbc *self, const char *sql, RouxError **err)
{
    RouxError *root = err ? roux_error_root(*err) : NULL;
    if (!root || root->code != ROUX_ERROR_SQL)
        return false;
    g_clear_pointer(&root->sql, g_free);
    return roux_error_sql(err, sql, find_position(&self->dialect, sql, root->message));
}
