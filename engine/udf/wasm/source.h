/* C source as a module. The result is cached, so clang runs only when a file has changed. */
#ifndef ROUX_UDF_WASM_SOURCE_H
#define ROUX_UDF_WASM_SOURCE_H

#include "udf/wasm/module.h"
#include "udf/wasm/workshop.h"

/* `path` is relative to `dir`. Every function that is not static is exported. */
RouxWasmModule *roux_wasm_compile_c(const RouxWasmTools *tools, const char *dir, const char *path,
                                    RouxError **err);

#endif
