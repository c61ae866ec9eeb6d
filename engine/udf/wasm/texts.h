/* Files that are built into Roux, to be compiled with users' code. */
#ifndef ROUX_UDF_WASM_TEXTS_H
#define ROUX_UDF_WASM_TEXTS_H

extern const char roux_udf_header_text[];    /* sdk/roux_udf.h */
extern const char roux_guest_abi_text[];     /* guest/abi.h */
extern const char roux_guest_runtime_text[]; /* guest/runtime.h */

#endif
