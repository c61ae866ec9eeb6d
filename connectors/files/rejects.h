/* The rows that a read left out, held in flat memory until they are asked for. */
#ifndef ROUX_FILES_REJECTS_H
#define ROUX_FILES_REJECTS_H

#include "connectors/files/record.h"

typedef struct RouxRejects RouxRejects;

RouxRejects *roux_rejects_new(void);
void roux_rejects_free(RouxRejects *rejects);

/* The record's fault is the reason. */
bool roux_rejects_add(RouxRejects *rejects, const RouxFile *file, const RouxRecord *record,
                      RouxError **err);
/* After this, `rejects` may only be freed. */
RouxReader *roux_rejects_read(RouxRejects *rejects, RouxError **err);

#endif
