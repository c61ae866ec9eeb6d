/* One thread's copy of a module's state. A trap may leave that in any condition, so it is then
 * thrown away, and the next call starts afresh. */
#ifndef ROUX_UDF_WASM_INSTANCE_H
#define ROUX_UDF_WASM_INSTANCE_H

#include "udf/wasm/library.h"

typedef struct RouxWasmInstance RouxWasmInstance;

RouxWasmInstance *roux_wasm_instance_new(const RouxWasmLibrary *library, size_t memory_mb,
                                         double timeout_seconds);
void roux_wasm_instance_free(RouxWasmInstance *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxWasmInstance, roux_wasm_instance_free)

/* Sets it up now, rather than on the first run. */
bool roux_wasm_instance_start(RouxWasmInstance *self, const RouxMonitor *monitor, RouxError **err);
/* Leaves `job->row` at the row that failed, which is ROUX_ERROR_DATA if it is at fault. A row is
 * not blamed for memory that earlier ones kept: unless the job needs that, it is run again. */
bool roux_wasm_run(RouxWasmInstance *self, RouxWasmJob *job, const RouxMonitor *monitor,
                   RouxError **err);
/* Whether the last job that needed its memory failed for that reason, and is worth another try. */
bool roux_wasm_was_worn_out(const RouxWasmInstance *self);

/* NULL unless all those bytes are in its memory. Valid until a run fails. */
uint8_t *roux_wasm_memory_at(const RouxWasmInstance *self, uint64_t address, uint64_t length);

/* The fault of a call that passed its timeout. Returns false. */
bool roux_fail_as_endless(double timeout_seconds, RouxError **err);

#endif
