/* What the files of the sandbox share. Nothing outside script/ includes this. */
#ifndef ROUX_SCRIPT_STATE_H
#define ROUX_SCRIPT_STATE_H

#include "script/sandbox.h"

struct RouxSandbox {
    RouxSandboxSettings settings;
    RouxSource script;
    lua_State *main;
    lua_State *thread; /* runs all code; NULL until it is needed, and after it has failed */
    bool modules_are_fixed;
    size_t used_bytes, max_bytes;
    GHashTable *sources; /* the text of each loaded file, by its name */
    GString *scratch;
    RouxError *slot;   /* filled by a binding, and not raised yet */
    RouxError *raised; /* the last that was raised, kept in case nothing catches it */
    GString *raised_text;
    RouxError *stop; /* why the script must stop; once set, no pcall gets past it */
};

static inline RouxSandbox *roux_sandbox_of(lua_State *L)
{
    return *(RouxSandbox **)lua_getextraspace(L);
}

/* Pushes the source as a function, or raises its syntax error. */
void roux_sandbox_load(lua_State *L, RouxSource source);
/* Opens the libraries that scripts may use. */
void roux_sandbox_open_libraries(lua_State *L);
/* The count hook. */
void roux_sandbox_watch(lua_State *L, lua_Debug *where);
/* Reports the error that ended `thread`, whose stack still stands. Returns false. */
bool roux_sandbox_report(lua_State *L, lua_State *thread, int status, RouxError **err);
/* Adds advice to one of Lua's own errors, in the script whose text is given. Never raises. */
void roux_sandbox_hint(lua_State *L, const char *message, const char *script, RouxError **err);

int roux_sandbox_pairs(lua_State *L);
int roux_sandbox_require(lua_State *L);

#endif
