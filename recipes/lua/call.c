#include "recipes/lua/call.h"

#include <string.h>

#include "base/text.h"
#include "recipes/lua/api.h"

static const char *const option_names[] = {"pre_queries", "post_queries", NULL};

/* Whether these bytes of a script are all of a string literal. */
static bool is_literal(const char *script, const char *start, const char *end)
{
    const char *opening = start > script && start[-1] == '\n' ? start - 1 : start;
    return opening > script && strchr("[\"'", opening[-1]) && *end && strchr("]\"'", *end);
}

/* Where the SQL stands in the calling script, if it does; of several, the nearest to the call.
 * SQL that was put together has no place, so its errors fall on the calling line. */
static RouxSource locate(lua_State *L, const char *sql)
{
    RouxSource caller = roux_lua_caller(L);
    RouxSource found = {.text = sql};
    const char *counted = caller.text;
    long line = 1;
    for (const char *at = caller.text; *sql && (at = strstr(at, sql)); at++) {
        line += roux_line_at(counted, (size_t)(at - counted)) - 1;
        counted = at;
        bool nearer = !found.file || ABS(line - caller.line) < ABS(found.line - caller.line);
        if (nearer && is_literal(caller.text, at, at + strlen(sql)))
            found = (RouxSource){.text = sql, .file = caller.file, .line = line};
    }
    return found;
}

/* Pushes the room for them. */
static void read_params(lua_State *L, int table, RouxQuery *query)
{
    size_t n_keys = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1))
        n_keys++;
    RouxParam *params = lua_newuserdatauv(L, n_keys * sizeof *params, 0);
    query->params = params;

    RouxError **err = roux_lua_error(L);
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING)
            roux_lua_fail(L, "Write :n in the SQL, and pass { n = 5 }.", "a parameter has no name");
        const char *name = lua_tostring(L, -2);
        if (g_str_has_prefix(name, "pre_quer") || g_str_has_prefix(name, "post_quer")) {
            roux_lua_choose(L, "option", name, option_names); /* a slip must not pass unused */
            continue;
        }
        RouxParam *param = &params[query->n_params++];
        param->name = name;
        if (!roux_lua_to_sql_value(L, -1, &param->value, err)) {
            roux_error_hint(err, "For a list of values, use format with %%L.");
            roux_error_wrap(err, "parameter \"%s\"", name);
            roux_lua_raise(L);
        }
    }
}

static void run_statement(lua_State *L, const RouxSqlCall *call, const char *option)
{
    if (lua_type(L, -1) != LUA_TSTRING)
        roux_lua_fail(L, NULL, "%s must be a list of SQL texts", option);
    RouxQuery query = call->query;
    query.sql = locate(L, roux_lua_check_text(L, -1));
    if (!roux_run_execute(roux_lua_data(L), &query, roux_lua_error(L)))
        roux_lua_raise(L);
}

/* A lone text is a list of one. */
static void run_statements(lua_State *L, const RouxSqlCall *call, const char *option)
{
    if (!call->options)
        return;
    lua_pushstring(L, option);
    lua_rawget(L, call->options);
    if (lua_istable(L, -1) && !roux_lua_has_names(L, -1)) {
        for (size_t i = 1; i <= lua_rawlen(L, -1); i++) {
            lua_rawgeti(L, -1, (lua_Integer)i);
            run_statement(L, call, option);
            lua_pop(L, 1);
        }
    } else if (!lua_isnil(L, -1)) {
        run_statement(L, call, option);
    }
    lua_pop(L, 1);
}

RouxSqlCall roux_call_begin(lua_State *L, const char *connection, int index)
{
    int params = index + 1;
    int options = index + 2;
    RouxSqlCall call = {
        .query = {.sql = locate(L, roux_lua_check_text(L, index)), .connection = connection},
    };
    lua_settop(L, options);
    if (!lua_isnil(L, params)) {
        luaL_checktype(L, params, LUA_TTABLE);
        read_params(L, params, &call.query);
        call.options = params; /* the options are the last table, whichever that is */
    }
    if (!lua_isnil(L, options)) {
        luaL_checktype(L, options, LUA_TTABLE);
        roux_lua_check_options(L, options, option_names);
        call.options = options;
    }
    run_statements(L, &call, "pre_queries");
    return call;
}

void roux_call_end(lua_State *L, const RouxSqlCall *call)
{
    run_statements(L, call, "post_queries");
}
