/* The option `archive` of an event table. */
#ifndef ROUX_FLOW_ARCHIVE_H
#define ROUX_FLOW_ARCHIVE_H

#include "eventstore/archive/move.h"
#include "flow/flow.h"

/* Checks it among `options`, if it is there, and fills all of the target but its lender. */
bool roux_archive_option_read(const RouxFlow *flow, const RouxOptions *options,
                              RouxArchiveTarget *target, RouxError **err);
/* Refuses it for a table whose events are on leaves. */
bool roux_archive_option_check_store(const RouxDataset *dataset, const RouxDeclaration *home,
                                     RouxError **err);

#endif
