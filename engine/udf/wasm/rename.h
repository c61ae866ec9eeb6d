/* A module as wasm2c is given it, in which no text of the module's own is left. */
#ifndef ROUX_UDF_WASM_RENAME_H
#define ROUX_UDF_WASM_RENAME_H

#include "udf/wasm/module.h"

/* Export number N becomes "eN", and import number N "iN" of module "h". Only functions stay
 * exported. An imported memory or table becomes the module's own. Custom sections are dropped. */
GByteArray *roux_wasm_rename(const RouxWasmModule *module);

/* The pages that an imported memory starts with, of which the upper half is for a stack. */
uint32_t roux_wasm_first_pages(const RouxWasmImport *memory);

#endif
