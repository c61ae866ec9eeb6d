/* Reading one of SQLite's values. It is inline, as it is done for every row. */
#ifndef ROUX_CONNECTORS_SQLITE_VALUE_H
#define ROUX_CONNECTORS_SQLITE_VALUE_H

#include <sqlite3.h>

#include "base/value.h"

/* In the type that it is stored as. Text has no bytes if memory has run out. */
static inline RouxValue roux_sqlite_stored_value(sqlite3_value *stored)
{
    switch (sqlite3_value_type(stored)) {
    case SQLITE_INTEGER:
        return roux_value_i64(ROUX_INTEGER, sqlite3_value_int64(stored));
    case SQLITE_FLOAT:
        return roux_value_double(sqlite3_value_double(stored));
    case SQLITE_TEXT: {
        const char *bytes = (const char *)sqlite3_value_text(stored);
        return roux_value_text(bytes, (size_t)sqlite3_value_bytes(stored));
    }
    case SQLITE_BLOB: {
        const char *bytes = sqlite3_value_blob(stored);
        return (RouxValue){.type = roux_type(ROUX_BLOB),
                           .text = {bytes ? bytes : "", (size_t)sqlite3_value_bytes(stored)}};
    }
    default:
        return roux_value_null(roux_type(ROUX_TEXT));
    }
}

#endif
