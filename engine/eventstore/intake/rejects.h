/* The file in a table's folder that keeps its bad lines: origin, number, reason and the line as it
 * came, with tabs between them. */
#ifndef ROUX_EVENTSTORE_INTAKE_REJECTS_H
#define ROUX_EVENTSTORE_INTAKE_REJECTS_H

#include <stdio.h>

#include "base/base.h"

#define ROUX_REJECTS_FILE "rejects.tsv"

/* Start from (RouxEventRejects){.path = …}, which it owns. */
typedef struct {
    char *path;
    FILE *staged; /* may be NULL */
} RouxEventRejects;

void roux_event_rejects_clear(RouxEventRejects *rejects);
bool roux_event_rejects_stage(RouxEventRejects *rejects, const char *bytes, size_t length,
                              RouxError **err);
/* Moves what is staged to the end of the file, durably. */
bool roux_event_rejects_keep(RouxEventRejects *rejects, RouxError **err);

#endif
