/* From records to rows, as a plan says. */
#ifndef ROUX_FILES_CONVERT_H
#define ROUX_FILES_CONVERT_H

#include "base/builder.h"
#include "connectors/files/plan.h"

/* Appends the record, or appends nothing and returns the first cell that does not fit the plan.
 * `values` has room for a value in each of the plan's columns. `file_label` is NULL unless the plan
 * has a file column. */
const RouxRecordCell *roux_convert_record(const RouxPlan *plan, RouxSpellings *spellings,
                                          const RouxRecord *record, const char *file_label,
                                          RouxValue *values, RouxBuilder *builder);

#endif
