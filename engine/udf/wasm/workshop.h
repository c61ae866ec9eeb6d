/* Running compilers in a folder of their own. */
#ifndef ROUX_UDF_WASM_WORKSHOP_H
#define ROUX_UDF_WASM_WORKSHOP_H

#include "base/base.h"

typedef struct {
    const char *state_dir; /* holds the cache; may be NULL for C source */
    RouxMonitor *monitor;
} RouxWasmTools;

typedef struct {
    char *dir; /* temporary */
    RouxMonitor *monitor;
    GString *messages; /* of the last program */
} RouxWorkshop;

RouxWorkshop *roux_workshop_open(const RouxWasmTools *tools, RouxError **err);
void roux_workshop_close(RouxWorkshop *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxWorkshop, roux_workshop_close)

char *roux_workshop_path(const RouxWorkshop *self, const char *name);
/* `length` may be -1 for a text. */
bool roux_workshop_write(const RouxWorkshop *self, const char *name, const void *bytes,
                         gssize length, RouxError **err);
GBytes *roux_workshop_read(const RouxWorkshop *self, const char *name, RouxError **err);
/* In `dir`, or given NULL the workshop's. If the program fails, that is ROUX_ERROR_SCRIPT. */
bool roux_workshop_run(RouxWorkshop *self, const char *dir, const char *const *argv,
                       RouxError **err);

/* The program's path. If it is not on PATH, the error says to install `packages`. */
char *roux_find_tool(const char *program, const char *packages, RouxError **err);

#endif
