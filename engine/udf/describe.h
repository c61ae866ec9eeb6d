/* What a module offers and needs, for people. */
#ifndef ROUX_UDF_DESCRIBE_H
#define ROUX_UDF_DESCRIBE_H

#include "udf/wasm/module.h"

/* {"sha256", "exports": [{"name", "kind", "signature", "convention", "declaration"}],
 *  "imports": [{"name", "kind", "signature", "provided"}]}; what does not apply is null. */
json_t *roux_wasm_describe(const RouxWasmModule *module);

#endif
