/* Text on its way into a file: encoded, and zipped if the name ends in .gz. */
#ifndef ROUX_FILES_SINK_H
#define ROUX_FILES_SINK_H

#include "base/base.h"

typedef struct RouxSink RouxSink;

/* Makes the file anew. Borrows `shown`, its name in messages, and `encoding`; NULL is UTF-8. */
RouxSink *roux_sink_open(const char *path, const char *shown, const char *encoding,
                         RouxError **err);
/* The text is whole characters of UTF-8. */
bool roux_sink_write(RouxSink *sink, const char *text, size_t length, RouxError **err);
/* After this the sink may only be closed. */
bool roux_sink_finish(RouxSink *sink, RouxError **err);
void roux_sink_close(RouxSink *sink);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxSink, roux_sink_close)

#endif
