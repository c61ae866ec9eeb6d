#include "flow/unquoted.h"

#include "base/text.h"
#include "roux/monitor.h"

#define GAP "(?:\\s|--.*)*+"

/* The line where the name is a whole item or value of a list, or 0 if this read is not that. Lua
 * places the read of a table's last item at the closing brace. */
static long line_as_value(RouxSource read, const char *name)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern =
        g_strconcat("(?:[{,;]|(?<![=~<>])=)" GAP "(", escaped, ")" GAP "[,;}]" GAP, NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!regex)
        return 0;
    for (g_regex_match(regex, read.text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = 0, end = 0;
        g_match_info_fetch_pos(match, 1, &start, NULL);
        g_match_info_fetch_pos(match, 0, NULL, &end);
        long line = roux_line_at(read.text, (size_t)start);
        if (line <= read.line && read.line <= roux_line_at(read.text, (size_t)end))
            return line;
    }
    return 0;
}

/* Its upvalues are the monitor, and a set of the names told of and the reads looked at. */
static int read_undefined(lua_State *L)
{
    const int seen = lua_upvalueindex(2);
    if (lua_type(L, 2) != LUA_TSTRING)
        return 0;
    const char *name = lua_tostring(L, 2);
    RouxSource read = roux_lua_caller(L);
    const char *place = lua_pushfstring(L, "%s:%d:%s", read.file, (int)read.line, name);
    if (lua_getfield(L, seen, name) != LUA_TNIL || lua_getfield(L, seen, place) != LUA_TNIL)
        return 0;
    long line = line_as_value(read, name);
    lua_pushboolean(L, true);
    lua_setfield(L, seen, line ? name : place);
    if (line)
        roux_monitor_notice(lua_touserdata(L, lua_upvalueindex(1)),
                            "%s:%ld: %s is not defined, so it is nil; if it is meant as text, "
                            "write \"%s\"",
                            read.file, line, name, name);
    return 0;
}

void roux_unquoted_watch(lua_State *L, RouxMonitor *monitor)
{
    lua_pushglobaltable(L);
    lua_newtable(L);
    lua_pushlightuserdata(L, monitor);
    lua_newtable(L);
    lua_pushcclosure(L, read_undefined, 2);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
    lua_pop(L, 1);
}

/* The flow may have replaced the metatable, or added to it. */
void roux_unquoted_stop(lua_State *L)
{
    int top = lua_gettop(L), globals = top + 1, metatable = top + 2;
    lua_pushglobaltable(L);
    if (lua_getmetatable(L, globals) && lua_getfield(L, metatable, "__index") == LUA_TFUNCTION &&
        lua_tocfunction(L, -1) == read_undefined) {
        lua_pushnil(L);
        lua_setfield(L, metatable, "__index");
        lua_pushnil(L);
        if (!lua_next(L, metatable)) {
            lua_pushnil(L);
            lua_setmetatable(L, globals);
        }
    }
    lua_settop(L, top);
}
