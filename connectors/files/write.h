/* Rows as CSV or JSON lines, spelt so that the same options read them back. */
#ifndef ROUX_FILES_WRITE_H
#define ROUX_FILES_WRITE_H

#include "connectors/files/settings.h"
#include "connectors/files/sink.h"

/* `schema` is that of the rows, with the types that they are to be written as. */
bool roux_write_rows(RouxSink *sink, const RouxFileSettings *settings, const RouxSchema *schema,
                     RouxReader *rows, const RouxMonitor *monitor, int64_t *n_rows,
                     RouxError **err);

#endif
