/* Reading one of SQLite's values. It is inline, as it is done for every row. */
#ifndef ROUX_CONNECTORS_SQLITE_VALUE_H
#define ROUX_CONNECTORS_SQLITE_VALUE_H

#include <sqlite3.h>

#include "base/value.h"

/* In the type that it is stored as. Text has no bytes if memory has run out. It fills the value in
 * place, as copying a struct that was just written stalls the processor. */
static inline void roux_sqlite_read_value(sqlite3_value *stored, RouxValue *value)
{
    value->is_null = false;
    switch (sqlite3_value_type(stored)) {
    case SQLITE_INTEGER:
        value->type = roux_type(ROUX_INTEGER);
        value->i64 = sqlite3_value_int64(stored);
        break;
    case SQLITE_FLOAT:
        value->type = roux_type(ROUX_DOUBLE);
        value->f64 = sqlite3_value_double(stored);
        break;
    case SQLITE_TEXT:
        value->type = roux_type(ROUX_TEXT);
        value->text.bytes = (const char *)sqlite3_value_text(stored);
        value->text.length = (size_t)sqlite3_value_bytes(stored);
        break;
    case SQLITE_BLOB: {
        const char *bytes = sqlite3_value_blob(stored);
        value->type = roux_type(ROUX_BLOB);
        value->text.bytes = bytes ? bytes : "";
        value->text.length = (size_t)sqlite3_value_bytes(stored);
        break;
    }
    default:
        *value = roux_value_null(roux_type(ROUX_TEXT));
    }
}

#endif
