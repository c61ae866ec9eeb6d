/* base/ is what every other folder builds on: errors, types, values, batches and their readers.
 * This header adds automatic cleanup for the public types, and the smallest shared helpers.
 *
 * Unless a header of the engine says otherwise: a function borrows its arguments, but one named
 * _take consumes the object that it is given; a result that is not const is the caller's to free;
 * and an object is for one thread at a time. */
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

/* Sets the formatted message followed by ": " and errno's text. Returns false. */
bool roux_error_errno(RouxError **err, const char *format, ...) ROUX_PRINTF(2);
/* With its causes. Passes NULL through. */
RouxError *roux_error_copy(const RouxError *error);
/* Consumes a GLib error. Returns false. */
bool roux_error_take_glib(RouxError **err, RouxErrorCode code, GError *error);
/* For a caller that knows better than the innermost. A NULL hint leaves none. Returns false. */
bool roux_error_replace_hint(RouxError **err, const char *hint);
/* Appends "message: cause: cause", without the place, the SQL or the hint. */
void roux_error_print_message(GString *out, const RouxError *error);

/* Frees a GString and its text, as a GDestroyNotify. Accepts NULL. */
static inline void roux_string_free(void *string)
{
    if (string)
        g_string_free(string, true);
}

#endif
