/* All that a module may import. None of it reaches a file, the network, a clock or randomness. */
#ifndef ROUX_UDF_WASM_IMPORTS_H
#define ROUX_UDF_WASM_IMPORTS_H

#include "udf/wasm/module.h"

/* What calling an imported function does. */
typedef enum {
    ROUX_IMPORT_REFUSED,
    ROUX_IMPORT_NOTHING,    /* and gives 0 */
    ROUX_IMPORT_NO_FILE,    /* gives WASI's EBADF */
    ROUX_IMPORT_NO_STRINGS, /* stores two zeros: there are no arguments, and no environment */
    ROUX_IMPORT_WRITE,      /* keeps the end of what is printed, for an error to show */
    ROUX_IMPORT_FAIL,       /* with a message */
    ROUX_IMPORT_EXIT,
    ROUX_IMPORT_ABORT,
    ROUX_IMPORT_STACK_ABORT,
    ROUX_IMPORT_MEMORY_ABORT,
} RouxImportAction;

RouxImportAction roux_wasm_import_action(const RouxWasmImport *function);
/* The first value of an imported global, which must be provided. */
uint32_t roux_wasm_import_value(const RouxWasmModule *module, const RouxWasmImport *global);

bool roux_wasm_is_provided(const RouxWasmImport *import);
/* Refuses, by name, those that are not. */
bool roux_wasm_check_imports(const RouxWasmModule *module, RouxError **err);

#endif
