/* script/ runs users' Lua: the sandbox that flow.lua and recipes share, and frames.
 *
 * Any Lua API call may longjmp, which skips g_autoptr. So a binding checks its arguments first,
 * makes an empty userdata second, and acquires straight into that. */
#ifndef ROUX_SCRIPT_SANDBOX_H
#define ROUX_SCRIPT_SANDBOX_H

#include <lauxlib.h>
#include <lua.h>

#include "base/base.h"
#include "roux/recipe.h"

enum { ROUX_SCRIPT_MAX_MB = 2048, ROUX_JSON_MAX_DEPTH = 100 };

typedef struct {
    RouxMonitor *monitor;    /* stops the script, and gets what it prints */
    const char *module_dir;  /* require "a.b" reads a/b.lua in it */
    size_t max_mb;           /* for all that the script holds; 0: ROUX_SCRIPT_MAX_MB */
    const char *memory_hint; /* advice for a script that needs more; may be NULL */
    /* Runs first, protected, to add globals and (with luaL_requiref) modules. */
    lua_CFunction set_up;
    /* Optional. Runs last, protected, with what the script returned as its arguments. */
    lua_CFunction finish;
    /* Optional. Hears of each module that is required; `path` is relative to `module_dir`, and
     * `text` is NULL if it cannot be read. */
    void (*on_module)(void *data, const char *path, const char *text);
    void *data;
    GDestroyNotify free_data; /* optional; runs when the sandbox closes, or fails to open */
} RouxSandboxSettings;

/* A Lua state, for one thread at a time. */
typedef struct RouxSandbox RouxSandbox;

/* Runs a script in a new Lua state, which is closed before this returns. An error has the file
 * and line of the innermost Lua code. */
bool roux_sandbox_run(const RouxSandboxSettings *settings, RouxSource script, RouxError **err);

/* The same, but the state stays open. The settings are copied; what they point to, and the name of
 * the script's file, must outlive it. */
RouxSandbox *roux_sandbox_open(const RouxSandboxSettings *settings, RouxSource script,
                               RouxError **err);
/* Runs `function` protected, with `data` as a light userdata for its argument. It is cheap enough
 * to do for each row, and may be done again after a failure. */
bool roux_sandbox_call(RouxSandbox *sandbox, lua_CFunction function, void *data, RouxError **err);
void roux_sandbox_close(RouxSandbox *sandbox);

/* From now on, `require` gives only the modules that are loaded already. */
void roux_lua_fix_modules(lua_State *L);

/* The `data` of the settings. */
void *roux_lua_data(lua_State *L);

/* An empty slot, owned by the sandbox, for the error of the C call that a binding is about to
 * make: if (!call(..., roux_lua_error(L))) return roux_lua_raise(L); */
RouxError **roux_lua_error(lua_State *L);
/* Raises the error in the slot, placed at the calling Lua line unless it has a place. A script
 * that catches it sees a string; uncaught, it leaves roux_sandbox_run whole. */
_Noreturn int roux_lua_raise(lua_State *L);
/* Raises a ROUX_ERROR_SCRIPT. `hint` may be NULL. */
_Noreturn int roux_lua_fail(lua_State *L, const char *hint, const char *format, ...) ROUX_PRINTF(3);
/* For long loops in C, which the hook cannot reach: raises once the script must stop. */
void roux_lua_check_monitor(lua_State *L);
/* Fails if that many bytes, held by C for the script, would pass its memory limit. */
bool roux_lua_check_room(lua_State *L, size_t n_bytes, RouxError **err);

/* An emptied buffer that the sandbox owns, good until the next call of this or of Lua code. */
GString *roux_lua_scratch(lua_State *L);

/* Owns one C object for Lua, so that an error cannot leak it. */
typedef struct {
    void *object;
    GDestroyNotify release;
} RouxBox;

/* Pushes an empty box, which is emptied again when it is closed or collected. */
RouxBox *roux_lua_push_box(lua_State *L, GDestroyNotify release);
void roux_box_empty(RouxBox *box);

/* The string argument at `index`, which must hold no NUL. */
const char *roux_lua_check_text(lua_State *L, int index);
/* Pushes a list of the table's keys: numbers in order, then strings by their bytes. */
void roux_lua_push_keys(lua_State *L, int index);

/* The file and line of the innermost Lua code, with the text of that file, whose lines end in LF.
 * The strings last as long as the state. */
RouxSource roux_lua_caller(lua_State *L);

/* Never raises. A table is a list if its keys are 1..n, and an empty one is a list too; roux.null
 * is null. Fails on functions, mixed keys and nesting past a stated limit. */
json_t *roux_lua_to_json(lua_State *L, int index, RouxError **err);
/* May raise, so something else must own `json`. */
void roux_lua_push_json(lua_State *L, const json_t *json);
/* The value of roux.null. */
void roux_lua_push_null(lua_State *L);
/* Whether the value is nil, roux.null or absent. */
bool roux_lua_is_null(lua_State *L, int index);

#endif
