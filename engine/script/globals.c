/* Inside `local a, b; return function(...) SCRIPT end`, the script's uses of `a` and `b` as globals
 * become the upvalues of that function, whose names can be read. */
#include "script/globals.h"

#include <string.h>

#include "script/state.h"

/* Lua allows a function 200 locals and 255 upvalues, and the script needs some of its own. */
enum { NAMES_PER_TRIAL = 50 };

typedef struct {
    RouxSource script;
    GHashTable *names;
    GPtrArray *candidates; /* the names that its text holds at all */
    GPtrArray *found;
} Search;

static bool is_keyword(const char *word)
{
    static const char *const keywords[] = {
        "and",    "break",  "do",   "else",  "elseif",   "end",   "false", "for",
        "goto",   "if",     "in",   "local", "function", "nil",   "not",   "or",
        "repeat", "return", "then", "true",  "until",    "while", NULL};
    return g_strv_contains(keywords, word);
}

static GPtrArray *find_candidates(const char *text, GHashTable *names)
{
    static const char letters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_";
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *candidates = g_ptr_array_new();
    while (*(text += strcspn(text, letters))) {
        g_autofree char *word = g_strndup(text, strspn(text, letters));
        void *name = NULL;
        if (g_hash_table_lookup_extended(names, word, &name, NULL) && !is_keyword(word) &&
            g_hash_table_add(seen, name))
            g_ptr_array_add(candidates, name);
        text += strlen(word);
    }
    return candidates;
}

static void try_names(lua_State *L, const char *text, void *const *names, size_t n)
{
    const Search *search = roux_lua_data(L);
    GString *trial = g_string_append(roux_lua_scratch(L), "local ");
    for (size_t i = 0; i < n; i++)
        g_string_append_printf(trial, "%s%s", i ? ", " : "", (const char *)names[i]);
    g_string_append_printf(trial, "; return function(...) %s\nend", text);
    const char *chunk_name = lua_pushfstring(L, "@%s", search->script.file);
    if (luaL_loadbufferx(L, trial->str, trial->len, chunk_name, "t") != LUA_OK)
        lua_error(L);
    lua_call(L, 0, 1);
    const char *name;
    for (int i = 1; (name = lua_getupvalue(L, -1, i)); i++, lua_pop(L, 1)) {
        void *value = g_hash_table_lookup(search->names, name);
        if (value)
            g_ptr_array_add(search->found, value);
    }
    lua_pop(L, 2);
}

static int search_script(lua_State *L)
{
    const Search *search = roux_lua_data(L);
    /* What compiles alone cannot close the trial's function early, and so get itself run. */
    roux_sandbox_load(L, search->script);
    const char *text = g_hash_table_lookup(roux_sandbox_of(L)->sources, search->script.file);
    const GPtrArray *candidates = search->candidates;
    for (size_t first = 0; first < candidates->len; first += NAMES_PER_TRIAL)
        try_names(L, text, candidates->pdata + first,
                  MIN(candidates->len - first, (size_t)NAMES_PER_TRIAL));
    return 0;
}

GPtrArray *roux_script_globals(RouxSource script, GHashTable *names, RouxError **err)
{
    g_autoptr(GPtrArray) candidates = find_candidates(script.text, names);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    Search search = {script, names, candidates, found};
    RouxSandboxSettings settings = {.set_up = search_script, .data = &search};
    RouxSource nothing = {.text = "", .file = ""};
    return roux_sandbox_run(&settings, nothing, err) ? g_steal_pointer(&found) : NULL;
}
