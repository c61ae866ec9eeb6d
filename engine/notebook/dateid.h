/* <DATEID>, which is today as YYYY-MM-DD, and <DATEID-7> or <DATEID+1> for the days around it. */
#ifndef ROUX_NOTEBOOK_DATEID_H
#define ROUX_NOTEBOOK_DATEID_H

#include "notebook/graph.h"

/* Replaces each one in a SQL cell, but for those in comments, and then sets `*found`. One outside
 * quotes becomes a string, since 2026-01-15 would be a subtraction. */
bool roux_dateid_expand(const RouxNode *node, const GArray *tokens, int64_t today,
                        RouxRewrite *rewrite, bool *found, RouxError **err);

#endif
