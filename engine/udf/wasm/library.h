/* A module's native code, loaded. It is compiled only if the cache does not have it. */
#ifndef ROUX_UDF_WASM_LIBRARY_H
#define ROUX_UDF_WASM_LIBRARY_H

#include "udf/wasm/guest/abi.h"
#include "udf/wasm/module.h"
#include "udf/wasm/workshop.h"

/* Threads may share it. */
typedef struct {
    const RouxWasmModule *module;
    const RouxGuestCode *code;
    void *handle;
} RouxWasmLibrary;

/* Refuses a module that is not valid, or needs what Roux does not offer. It is borrowed. */
RouxWasmLibrary *roux_wasm_library_open(const RouxWasmTools *tools, const RouxWasmModule *module,
                                        RouxError **err);
void roux_wasm_library_close(RouxWasmLibrary *library);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxWasmLibrary, roux_wasm_library_close)

/* The export's signature must be numeric. */
RouxWasmLoop roux_wasm_library_loop(const RouxWasmLibrary *library, const RouxWasmExport *export);

#endif
