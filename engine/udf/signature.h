/* Whether a module's export can be called as a function is declared. */
#ifndef ROUX_UDF_SIGNATURE_H
#define ROUX_UDF_SIGNATURE_H

#include "udf/udf.h"
#include "udf/wasm/module.h"

/* The export through which a module that takes columns lends Roux some of its memory. */
#define ROUX_BUFFER_EXPORT "roux_buffer"

bool roux_export_takes_columns(const RouxWasmModule *module, const RouxWasmExport *export);
/* The function's export; NULL if there is none, or it has the wrong signature. */
const RouxWasmExport *roux_udf_match_export(const RouxUdf *udf, const RouxWasmModule *module,
                                            RouxError **err);
/* The `args` and `returns` that would suit a plain export, as flow.lua spells them. */
char *roux_export_declaration(const RouxWasmExport *export);

#endif
