/* Advice on the slips that Lua reports only as a value of the wrong type. */
#include "script/state.h"

#include <string.h>

#include "base/suggest.h"

/* The name that follows `marker` in the message, as in "a nil value (global 'x')"; or NULL. */
static char *name_after(const char *message, const char *marker)
{
    const char *start = strstr(message, marker);
    if (!start)
        return NULL;
    start += strlen(marker);
    return g_strndup(start, strcspn(start, "'"));
}

/* The names are Lua's own. */
static GPtrArray *list_globals(lua_State *L)
{
    GPtrArray *globals = g_ptr_array_new();
    lua_pushglobaltable(L);
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
        if (lua_type(L, -2) == LUA_TSTRING)
            g_ptr_array_add(globals, (void *)lua_tostring(L, -2));
    }
    lua_pop(L, 1);
    return globals;
}

/* "check" or "step", if the name starts an item of `checks = { … }` or `steps = { … }`. */
static const char *family_of(const char *name, const char *script)
{
    static const char *const families[] = {"check", "step"};
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        g_autofree char *item = g_strdup_printf(
            "\\b%ss\\s*=\\s*\\{(?:[^{}]|(\\{(?:[^{}]|(?1))*\\}))*?(?<=[{,\\s])%s\\s*[\"'{(\\[]",
            families[i], escaped);
        if (g_regex_match_simple(item, script, G_REGEX_RAW, 0))
            return families[i];
    }
    return NULL;
}

static void hint_at_missing_global(lua_State *L, const char *name, const char *script,
                                   RouxError **err)
{
    static const char *const left_out[] = {
        "io",   "os",     "debug",    "package",        "coroutine",
        "load", "dofile", "loadfile", "collectgarbage", NULL};
    g_autoptr(GPtrArray) globals = list_globals(L);
    bool is_flow = g_ptr_array_find_with_equal_func(globals, "recipe", g_str_equal, NULL) &&
                   g_ptr_array_find_with_equal_func(globals, "env", g_str_equal, NULL);
    const char *family = is_flow ? family_of(name, script) : NULL;
    const char *nearest =
        roux_nearest_name(name, (const char *const *)globals->pdata, globals->len);
    if (is_flow && g_str_equal(name, "os") && strstr(script, "os.getenv"))
        roux_error_hint(err, "Read an environment variable with env(\"NAME\").");
    else if (g_strv_contains(left_out, name))
        roux_error_hint(err, "Scripts have no \"%s\", so that Roux knows all that they read.",
                        name);
    else if (g_str_equal(name, "roux"))
        roux_error_hint(err, "Start the script with: local roux = require \"roux\"");
    else if (nearest)
        roux_error_hint(err, "Did you mean \"%s\"?", nearest);
    else if (family)
        roux_error_hint(err, "A %s starts with \"%s.\": write %s.%s.", family, family, family,
                        name);
}

/* A frame's loop gives a number and a row, and a stream's only the row. */
static void hint_at_loop(const char *message, const char *script, RouxError **err)
{
    static const struct {
        const char *marker, *before_name, *after_name, *hint;
    } slips[] = {
        {"index a number value (local '", "for\\s+", "\\s+in\\b.*:rows\\(",
         "Write: for _, row in frame:rows() do"},
        {"index a nil value (local '", ",\\s*", "\\s+in\\b.*(query_to_iter|iter_rows)",
         "A stream gives no row number: write \"for row in\", not \"for _, row in\"."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        g_autofree char *name = name_after(message, slips[i].marker);
        if (!name)
            continue;
        g_autofree char *escaped = g_regex_escape_string(name, -1);
        g_autofree char *loop =
            g_strconcat(slips[i].before_name, escaped, slips[i].after_name, NULL);
        if (g_regex_match_simple(loop, script, G_REGEX_RAW, 0))
            roux_error_hint(err, "%s", slips[i].hint);
    }
}

void roux_sandbox_hint(lua_State *L, const char *message, const char *script, RouxError **err)
{
    g_autofree char *global = name_after(message, "a nil value (global '");
    if (global)
        hint_at_missing_global(L, global, script, err);
    if (strstr(message, "call a nil value (field 'udf')"))
        roux_error_hint(err, "Only a Lua recipe has roux.udf, so that Roux knows what calls a udf. "
                             "Use step.apply, or share a local Lua function.");
    hint_at_loop(message, script, err);
}
