/* A stretch of whole JSON lines, enough for a block, which a thread of its own packs. */
#ifndef ROUX_EVENTSTORE_INTAKE_STRETCH_H
#define ROUX_EVENTSTORE_INTAKE_STRETCH_H

#include <pthread.h>

#include "eventstore/intake/json_line.h"

typedef struct {
    RouxOrigin origin;
    size_t start;
} RouxStretchPart;

/* From its start until it has been waited for, it is its thread's. */
typedef struct {
    GString *text; /* each line with its end */
    GArray *parts; /* RouxStretchPart, in order, so that small files share a block */
    size_t n_lines;
    RouxPacker *packer;

    RouxJsonParser *parser;
    RouxJsonEvent event;
    pthread_t thread;
    bool is_running;
} RouxStretch;

RouxStretch *roux_stretch_new(RouxIntakeRules rules);
void roux_stretch_free(RouxStretch *stretch);

void roux_stretch_start(RouxStretch *stretch);
/* Leaves the lines in the packer's haul, and the stretch empty. It need not have been started. */
void roux_stretch_wait(RouxStretch *stretch);

#endif
