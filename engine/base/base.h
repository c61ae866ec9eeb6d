/* base/ is what every other folder builds on: errors, types, values, batches and their readers.
 * This header adds automatic cleanup for the public types, and the smallest shared helpers. */
#ifndef ROUX_BASE_BASE_H
#define ROUX_BASE_BASE_H

#include <glib.h>
#include <jansson.h>

#include "roux/batch.h"
#include "roux/error.h"
#include "roux/monitor.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxError, roux_error_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxSchema, roux_schema_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxReader, roux_reader_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Locks a GMutex until the end of the block. */
#define ROUX_HOLD(mutex) G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(mutex)

/* Sets the formatted message followed by ": " and errno's text. Returns false. */
bool roux_error_errno(RouxError **err, const char *format, ...) ROUX_PRINTF(2);
RouxError *roux_error_copy(const RouxError *error);
/* Consumes a GLib error. Returns false. */
bool roux_error_take_glib(RouxError **err, RouxErrorCode code, GError *error);

#endif
