/* The file in a table's folder that keeps its bad lines: origin, number, reason and the line as it
 * came, with tabs between them. */
#ifndef ROUX_EVENTSTORE_INTAKE_REJECTS_H
#define ROUX_EVENTSTORE_INTAKE_REJECTS_H

#include <stdio.h>

#include "base/base.h"

/* Of table `name` in the store at `dir`. The name must be one that a table can have. */
char *roux_event_rejects_path(const char *dir, const char *name);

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
