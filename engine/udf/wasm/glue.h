/* The C that joins what wasm2c wrote to Roux. It holds only numbers from the module, no text. */
#ifndef ROUX_UDF_WASM_GLUE_H
#define ROUX_UDF_WASM_GLUE_H

#include "udf/wasm/module.h"

/* It includes "runtime.h" and "module.c". The module's imports must all be provided. */
char *roux_wasm_glue(const RouxWasmModule *module);

#endif
