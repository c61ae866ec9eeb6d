/* Making a dataset again on the side, to compare it with what is published. */
#ifndef ROUX_BUILD_VERIFY_H
#define ROUX_BUILD_VERIFY_H

#include "build/job.h"

/* The rows that one has more often than the other, after two columns: "only_in", which is "table"
 * or "rebuild", and "times". Of a history, the versions in force are compared. The job, which is
 * for the dataset's recipe, publishes nothing. */
RouxReader *roux_verify(RouxJob *job, const RouxDataset *dataset, RouxError **err);

#endif
