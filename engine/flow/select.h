/* Which recipes a command is about. */
#ifndef ROUX_FLOW_SELECT_H
#define ROUX_FLOW_SELECT_H

#include "flow/flow.h"

/* With no targets and no tags, everything. The lists end with NULL, and may be NULL. */
typedef struct {
    char **targets; /* recipes or datasets */
    char **tags;
    bool only;       /* not what they read */
    bool downstream; /* also what reads them */
} RouxSelection;

typedef enum { ROUX_LEFT_OUT, ROUX_INCLUDED, ROUX_NAMED } RouxChoice;

/* One choice for each recipe of the flow. Release it with g_free(). */
RouxChoice *roux_flow_select(const RouxFlow *flow, const RouxSelection *selection, RouxError **err);

#endif
