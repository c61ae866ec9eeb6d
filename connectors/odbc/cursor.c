#include "connectors/odbc/cursor.h"

#include "base/value.h"

enum {
    BLOCK_ROWS = 1024,
    BLOCK_BYTES = 4 << 20,
    FIRST_WIDTH = 256,    /* for a value of unknown length */
    MAX_WIDTH = 64 << 10, /* longer values are fetched on their own */
    MAX_VALUE_BYTES = 1 << 30,
};

typedef struct {
    RouxKind kind;
    SQLSMALLINT c_type;
    size_t terminator; /* the bytes that the driver spends on one */
    size_t width, wanted_width;
    char *block;
    SQLLEN *lengths;
    GString *whole; /* a value that is not in the block */
    char *converted;
} Slot;

struct RouxOdbcCursor {
    RouxOdbc *odbc;
    SQLHSTMT statement;
    size_t n_columns;
    Slot *slots;
    RouxValue *row;
    size_t max_rows; /* in a block; 0: nothing is bound, and each value is fetched on its own */
    bool must_bind;
    SQLULEN n_fetched, n_given;
    SQLUSMALLINT statuses[BLOCK_ROWS];
};

static bool is_bounded(RouxOdbcFetch fetch)
{
    return !roux_kind_has_bytes(fetch.kind) || (fetch.max_bytes && fetch.max_bytes < MAX_WIDTH);
}

static Slot slot_for(const RouxOdbc *odbc, RouxOdbcFetch fetch)
{
    Slot slot = {fetch.kind, SQL_C_BINARY, .whole = g_string_new(NULL)};
    if (fetch.kind == ROUX_BOOLEAN) {
        slot.c_type = SQL_C_BIT;
        slot.wanted_width = 1;
        return slot;
    }
    if (!roux_kind_has_bytes(fetch.kind)) {
        slot.c_type = fetch.kind == ROUX_DOUBLE ? SQL_C_DOUBLE : SQL_C_SBIGINT;
        slot.wanted_width = sizeof(int64_t);
        return slot;
    }
    if (fetch.kind == ROUX_TEXT) {
        slot.c_type = odbc->vendor->is_tamed ? SQL_C_CHAR : SQL_C_WCHAR;
        slot.terminator = odbc->vendor->is_tamed ? 1 : sizeof(SQLWCHAR);
    }
    size_t bytes =
        is_bounded(fetch) && !odbc->vendor->seeks_in_blocks ? fetch.max_bytes : FIRST_WIDTH;
    slot.wanted_width = (bytes + slot.terminator + 7) / 8 * 8;
    return slot;
}

RouxOdbcCursor *roux_odbc_cursor_take(RouxOdbc *odbc, SQLHSTMT statement,
                                      const RouxOdbcFetch *columns, size_t n_columns)
{
    RouxOdbcCursor *self = g_new(RouxOdbcCursor, 1);
    *self = (RouxOdbcCursor){odbc,
                             statement,
                             n_columns,
                             g_new(Slot, n_columns),
                             g_new0(RouxValue, n_columns),
                             .max_rows = BLOCK_ROWS};
    for (size_t i = 0; i < n_columns; i++) {
        self->slots[i] = slot_for(odbc, columns[i]);
        if (!is_bounded(columns[i]) && !odbc->vendor->seeks_in_blocks)
            self->max_rows = odbc->can_fetch_rest ? 1 : 0;
    }
    self->must_bind = self->max_rows > 0;
    return self;
}

void roux_odbc_cursor_free(RouxOdbcCursor *self)
{
    if (!self)
        return;
    roux_odbc_statement_free(self->statement);
    for (size_t i = 0; i < self->n_columns; i++) {
        g_free(self->slots[i].block);
        g_free(self->slots[i].lengths);
        g_free(self->slots[i].converted);
        g_string_free(self->slots[i].whole, true);
    }
    g_free(self->slots);
    g_free(self->row);
    g_free(self);
}

static bool succeeded(const RouxOdbcCursor *self, SQLRETURN result, RouxError **err)
{
    return SQL_SUCCEEDED(result) || roux_odbc_fail(self->odbc, self->statement, err);
}

static bool set_attribute(RouxOdbcCursor *self, SQLINTEGER name, void *value, RouxError **err)
{
    return succeeded(self, SQLSetStmtAttr(self->statement, name, value, 0), err);
}

static bool bind_block(RouxOdbcCursor *self, RouxError **err)
{
    size_t row_bytes = 1;
    for (size_t i = 0; i < self->n_columns; i++)
        row_bytes += self->slots[i].wanted_width;
    size_t n_rows = CLAMP(BLOCK_BYTES / row_bytes, 1, self->max_rows);
    for (size_t i = 0; i < self->n_columns; i++) {
        Slot *slot = &self->slots[i];
        slot->width = slot->wanted_width;
        slot->block = g_realloc(slot->block, n_rows * slot->width);
        slot->lengths = g_renew(SQLLEN, slot->lengths, n_rows);
        if (!succeeded(self,
                       SQLBindCol(self->statement, (SQLUSMALLINT)(i + 1), slot->c_type, slot->block,
                                  (SQLLEN)slot->width, slot->lengths),
                       err))
            return false;
    }
    self->must_bind = false;
    return set_attribute(self, SQL_ATTR_ROW_ARRAY_SIZE, ROUX_ODBC_INTEGER(n_rows), err) &&
           set_attribute(self, SQL_ATTR_ROWS_FETCHED_PTR, &self->n_fetched, err) &&
           set_attribute(self, SQL_ATTR_ROW_STATUS_PTR, self->statuses, err);
}

static RouxRead fetch(RouxOdbcCursor *self, RouxError **err)
{
    if (!roux_monitor_check(self->odbc->base.monitor, err) ||
        (self->must_bind && !bind_block(self, err)))
        return ROUX_READ_FAILED;
    self->n_fetched = 1;
    self->n_given = 0;
    SQLRETURN result = ROUX_ODBC_WATCHED(self->odbc, self->statement, SQLFetch(self->statement));
    /* To some drivers, a cancel is the end of the rows. */
    if (result == SQL_NO_DATA)
        return roux_monitor_check(self->odbc->base.monitor, err) ? ROUX_READ_END : ROUX_READ_FAILED;
    for (size_t i = 0; SQL_SUCCEEDED(result) && i < self->n_fetched; i++)
        if (self->statuses[i] == SQL_ROW_ERROR)
            result = SQL_ERROR;
    return succeeded(self, result, err) ? ROUX_READ_BATCH : ROUX_READ_FAILED;
}

/* The length that comes with a piece is what remained before it, if the driver knows that. */
static bool fetch_whole(RouxOdbcCursor *self, size_t column, bool *is_null, RouxError **err)
{
    Slot *slot = &self->slots[column];
    g_string_truncate(slot->whole, 0);
    for (size_t room = FIRST_WIDTH; slot->whole->len + room < MAX_VALUE_BYTES;) {
        size_t start = slot->whole->len;
        SQLLEN length = 0;
        g_string_set_size(slot->whole, start + room + slot->terminator);
        SQLRETURN result =
            SQLGetData(self->statement, (SQLUSMALLINT)(column + 1), slot->c_type,
                       slot->whole->str + start, (SQLLEN)(room + slot->terminator), &length);
        if (result != SQL_NO_DATA && !succeeded(self, result, err))
            return false;
        *is_null = length == SQL_NULL_DATA;
        bool is_last = length != SQL_NO_TOTAL && length <= (SQLLEN)room;
        g_string_truncate(slot->whole, start + (is_last ? (size_t)MAX(length, 0) : room));
        if (is_last)
            return true;
        room = length == SQL_NO_TOTAL ? 2 * room : (size_t)length - room;
    }
    return roux_error_set(err, ROUX_ERROR_LIMIT, "column %zu has a value of more than 1 GB",
                          column + 1);
}

static bool fetch_rest(RouxOdbcCursor *self, size_t column, bool *is_null, RouxError **err)
{
    Slot *slot = &self->slots[column];
    if (self->max_rows > 1 && !self->odbc->vendor->seeks_in_blocks)
        return roux_error_set(err, ROUX_ERROR_DATA,
                              "column %zu has a value longer than the driver said that it could",
                              column + 1);
    if (self->max_rows > 1 &&
        !succeeded(self,
                   SQLSetPos(self->statement, self->n_given + 1, SQL_POSITION, SQL_LOCK_NO_CHANGE),
                   err))
        return false;
    if (!fetch_whole(self, column, is_null, err))
        return false;
    while (slot->wanted_width < MIN(slot->whole->len + slot->terminator, MAX_WIDTH)) {
        slot->wanted_width *= 2;
        self->must_bind = true;
    }
    return true;
}

static bool take_value(Slot *slot, const char *bytes, size_t length, RouxValue *value,
                       RouxError **err)
{
    if (slot->kind == ROUX_BOOLEAN) {
        value->i64 = *bytes != 0;
        return true;
    }
    if (!roux_kind_has_bytes(slot->kind)) {
        memcpy(&value->i64, bytes, sizeof value->i64);
        return true;
    }
    if (slot->c_type == SQL_C_WCHAR) {
        GError *error = NULL;
        g_free(slot->converted);
        bytes = slot->converted =
            g_convert(bytes, (gssize)length, "UTF-8", ROUX_ODBC_UTF16, NULL, &length, &error);
        if (!bytes)
            return roux_error_take_glib(err, ROUX_ERROR_DATA, error);
    }
    value->text.bytes = bytes;
    value->text.length = length;
    return true;
}

static bool read_value(RouxOdbcCursor *self, size_t column, RouxError **err)
{
    Slot *slot = &self->slots[column];
    RouxValue *value = &self->row[column];
    SQLLEN length = self->max_rows ? slot->lengths[self->n_given] : SQL_NO_TOTAL;
    *value = roux_value_null(roux_type(slot->kind));
    if (length == SQL_NULL_DATA)
        return true;
    bool is_fixed = self->max_rows && !roux_kind_has_bytes(slot->kind);
    if (is_fixed || (length >= 0 && (size_t)length + slot->terminator <= slot->width)) {
        value->is_null = false;
        return take_value(slot, slot->block + self->n_given * slot->width, (size_t)length, value,
                          err);
    }
    return (self->max_rows ? fetch_rest : fetch_whole)(self, column, &value->is_null, err) &&
           (value->is_null || take_value(slot, slot->whole->str, slot->whole->len, value, err));
}

RouxRead roux_odbc_cursor_next(RouxOdbcCursor *self, const RouxValue **row, RouxError **err)
{
    RouxRead read = self->n_given < self->n_fetched ? ROUX_READ_BATCH : fetch(self, err);
    if (read != ROUX_READ_BATCH)
        return read;
    for (size_t i = 0; i < self->n_columns; i++)
        if (!read_value(self, i, err))
            return ROUX_READ_FAILED;
    self->n_given++;
    *row = self->row;
    return ROUX_READ_BATCH;
}

json_t *roux_odbc_collect_take(RouxOdbc *odbc, SQLHSTMT statement, RouxError **err)
{
    if (!statement)
        return NULL;
    SQLSMALLINT n_columns = 0;
    SQLNumResultCols(statement, &n_columns);
    g_autofree RouxOdbcFetch *columns = g_new(RouxOdbcFetch, n_columns);
    for (int i = 0; i < n_columns; i++)
        columns[i] = (RouxOdbcFetch){ROUX_TEXT, 0};
    g_autoptr(RouxOdbcCursor) cursor =
        roux_odbc_cursor_take(odbc, statement, columns, (size_t)n_columns);
    cursor->must_bind = false; /* a block would cost more than it saves */
    cursor->max_rows = 0;

    g_autoptr(json_t) rows = json_array();
    const RouxValue *row = NULL;
    RouxRead read;
    while ((read = roux_odbc_cursor_next(cursor, &row, err)) == ROUX_READ_BATCH) {
        json_t *cells = json_array();
        for (int i = 0; i < n_columns; i++)
            json_array_append_new(cells, row[i].is_null ? json_null()
                                                        : json_stringn_nocheck(row[i].text.bytes,
                                                                               row[i].text.length));
        json_array_append_new(rows, cells);
    }
    return read == ROUX_READ_END ? g_steal_pointer(&rows) : NULL;
}

json_t *roux_odbc_fetch_take(RouxOdbc *odbc, char *sql, RouxError **err)
{
    g_autofree char *owned = sql;
    return roux_odbc_collect_take(odbc, roux_odbc_execute(odbc, owned, err), err);
}
