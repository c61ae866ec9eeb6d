/* To and from SQLite's values. These are inline, as they are called for every row. */
#ifndef ROUX_CONNECTORS_SQLITE_VALUE_H
#define ROUX_CONNECTORS_SQLITE_VALUE_H

#include <sqlite3.h>

#include "base/calendar.h"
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

/* A date or a time, as the text that it is stored as. */
static inline void roux_sqlite_print_time(GString *out, RouxKind kind, int64_t time)
{
    if (kind == ROUX_DATE)
        roux_date_print(out, time);
    else
        roux_timestamp_print(out, time, ' ');
}

#endif
