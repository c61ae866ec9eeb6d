#include "flow/excerpt.h"

#include <lauxlib.h>
#include <string.h>

/* The only match in the line; NULL if there is none, or several. */
static const char *find_once(const char *line, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start;
    if (!g_regex_match_full(regex, line, (gssize)strcspn(line, "\n"), 0, 0, &match, NULL) ||
        !g_match_info_fetch_pos(match, 0, &start, NULL))
        return NULL;
    return g_match_info_next(match, NULL) ? NULL : line + start;
}

/* Names and types hold nothing that a pattern would misread. */
static const char *find_start(const RouxDeclaration *recipe)
{
    const RouxSourceFile *file = recipe->file;
    if (!file || recipe->line < 1 || recipe->line > file->line_starts->len)
        return NULL;
    const char *line = file->text + g_array_index(file->line_starts, size_t, recipe->line - 1);
    g_autofree char *named =
        g_strdup_printf("\\brecipe\\.%s[\\s(]*[\"']%s[\"']", recipe->type->name, recipe->name);
    g_autofree char *computed =
        g_strdup_printf("\\brecipe\\.%s\\s*\\((?!\\s*[\"']\\w+[\"']\\s*[,)])", recipe->type->name);
    const char *start = find_once(line, named);
    return start ? start : find_once(line, computed);
}

/* Lua's own parser knows best which brackets are in strings and comments. Nothing is run. */
static bool is_whole_call(lua_State *L, const char *start, const char *end)
{
    char next = end[strspn(end, " \t\n")];
    lua_settop(L, 0);
    return next != '{' && next != '(' &&
           luaL_loadbufferx(L, start, (size_t)(end - start), "", "t") == LUA_OK;
}

char *roux_declaration_excerpt(const RouxDeclaration *recipe)
{
    const char *start = find_start(recipe), *last = start;
    lua_State *L = start ? luaL_newstate() : NULL;
    if (!L)
        return NULL;
    do
        last = strpbrk(last + 1, "})");
    while (last && !is_whole_call(L, start, last + 1));
    lua_close(L);
    return last ? g_strndup(start, (size_t)(last + 1 - start)) : NULL;
}
