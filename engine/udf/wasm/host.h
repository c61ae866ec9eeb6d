/* The memory of an instance, and what a module's code calls to use it. */
#ifndef ROUX_UDF_WASM_HOST_H
#define ROUX_UDF_WASM_HOST_H

#include "udf/wasm/guard.h"

enum { ROUX_WASM_TABLES_MB = 64, ROUX_WASM_WORDS_BYTES = 400 };

typedef struct {
    RouxGuarded guarded; /* its `memory` is NULL unless the space is open */
    uint64_t n_bytes, max_bytes;
    uint64_t n_allocated;              /* beyond the memory's reach, for tables and the like */
    char words[ROUX_WASM_WORDS_BYTES]; /* why it failed, or the end of what it printed */
    size_t words_length;
} RouxWasmSpace;

/* Its functions act on the space whose `guarded` is running. */
extern const RouxHost roux_wasm_host;

/* Gives it an empty memory, and a zeroed guest. */
bool roux_wasm_space_open(RouxWasmSpace *space, size_t guest_bytes, RouxError **err);
void roux_wasm_space_close(RouxWasmSpace *space);
/* NULL unless all those bytes are in the memory. */
uint8_t *roux_wasm_space_at(const RouxWasmSpace *space, uint64_t address, uint64_t length);

#endif
