/* What the compilers have made, by name. An entry ends with its own hash, so one that is damaged
 * counts as missing. Threads and processes may share it. */
#ifndef ROUX_UDF_WASM_CACHE_H
#define ROUX_UDF_WASM_CACHE_H

#include "base/base.h"

char *roux_wasm_cache_path(const char *state_dir, const char *name);
/* With a NULL `state_dir`, nothing is found and nothing is kept. */
GBytes *roux_wasm_cache_get(const char *state_dir, const char *name);
bool roux_wasm_cache_put(const char *state_dir, const char *name, GBytes *content, RouxError **err);

#endif
