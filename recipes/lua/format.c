/* executor:format, and how a Lua value stands in SQL. */
#include "recipes/lua/api.h"

#include <string.h>

#include "base/calendar.h"
#include "base/value.h"
#include "script/value.h"
#include "sql/quote.h"

static const char directives_hint[] =
    "%I is a name, %L a value, %s raw SQL, and %% a percent sign.";

bool roux_lua_to_sql_value(lua_State *L, int index, RouxValue *value, RouxError **err)
{
    if (!roux_lua_to_value(L, index, value, err))
        return false;
    /* A timestamptz reaches Lua with a "+00:00" that SQLite does not store. Sent back as text, it
     * would not equal the value that it came from. */
    RouxValue instant;
    if (!value->is_null && value->type.kind == ROUX_TEXT &&
        g_str_has_suffix(value->text.bytes, "+00:00") && strchr(value->text.bytes, ' ') &&
        roux_time_parse(value->text.bytes, value->text.length, &instant))
        *value = instant;
    return true;
}

/* The text of a string, a number or a dataset; a float keeps every digit. */
static const char *check_word(lua_State *L, int index, char directive)
{
    const char *dataset = roux_lua_test_dataset(L, index);
    if (dataset)
        return dataset;
    RouxValue value;
    if (!lua_isstring(L, index) || !roux_lua_to_value(L, index, &value, NULL))
        roux_lua_fail(L, directives_hint, "%%%c takes a string or a number, not %s", directive,
                      roux_lua_is_null(L, index) ? "NULL" : luaL_typename(L, index));
    GString *text = roux_lua_scratch(L);
    roux_value_print(text, &value);
    if (value.type.kind == ROUX_BLOB || strlen(text->str) != text->len)
        roux_lua_fail(L, NULL, "%%%c takes UTF-8 text without a NUL byte", directive);
    return text->str;
}

static void append_name(GString *sql, const RouxDialect *dialect, const char *name)
{
    g_autofree char *fitted = roux_sql_fit_name(dialect, name);
    roux_sql_name(sql, dialect, fitted);
}

static void append_one(lua_State *L, GString *sql, const RouxDialect *dialect, char directive,
                       int index)
{
    RouxError **err = roux_lua_error(L);
    RouxValue value;
    if (directive == 's')
        g_string_append(sql, check_word(L, index, directive));
    else if (directive == 'I')
        append_name(sql, dialect, check_word(L, index, directive));
    else if (!roux_lua_to_sql_value(L, index, &value, err) ||
             !roux_sql_value(sql, dialect, &value, err))
        roux_lua_raise(L);
    if (!roux_lua_check_room(L, sql->len, err))
        roux_lua_raise(L);
}

/* A list gives its items, with commas between them. */
static void append_argument(lua_State *L, GString *sql, const RouxDialect *dialect, char directive,
                            int index)
{
    if (!lua_istable(L, index)) {
        append_one(L, sql, dialect, directive, index);
        return;
    }
    size_t n_items = lua_rawlen(L, index);
    if (n_items == 0 || roux_lua_has_names(L, index))
        roux_lua_fail(L, NULL, "a table for %%%c must be a list of at least one item", directive);
    for (size_t i = 1; i <= n_items; i++) {
        g_string_append(sql, i > 1 ? ", " : "");
        lua_rawgeti(L, index, (lua_Integer)i);
        append_one(L, sql, dialect, directive, -1);
        lua_pop(L, 1);
    }
}

void roux_lua_push_formatted(lua_State *L, const RouxDialect *dialect, int index)
{
    const char *format = roux_lua_check_text(L, index);
    int n_arguments = lua_gettop(L) - index;
    int n_used = 0;
    RouxBox *box = roux_lua_push_box(L, roux_string_free);
    GString *sql = box->object = g_string_new(NULL);
    for (const char *at = format; *at; at++) {
        if (*at != '%' || *++at == '%')
            g_string_append_c(sql, *at);
        else if (*at != 'I' && *at != 'L' && *at != 's')
            roux_lua_fail(L, directives_hint, "the format has no directive \"%%%.1s\"",
                          g_ascii_isprint(*at) ? at : "");
        else if (++n_used <= n_arguments)
            append_argument(L, sql, dialect, *at, index + n_used);
    }
    if (n_used != n_arguments)
        roux_lua_fail(L, directives_hint, "the format takes %d value%s, but has %d", n_used,
                      n_used == 1 ? "" : "s", n_arguments);
    lua_pushlstring(L, sql->str, sql->len);
    roux_box_empty(box);
}
