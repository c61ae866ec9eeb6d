/* What a leaf does for each request. Thread-safe. */
#ifndef ROUX_SERVER_LEAF_ACTIONS_H
#define ROUX_SERVER_LEAF_ACTIONS_H

#include "server/leaf/leaf.h"

typedef struct RouxLeafStore RouxLeafStore;
typedef struct RouxLeafAction RouxLeafAction;

/* `url` names the leaf in notices, and `identity` its folder. Both are borrowed. */
RouxLeafStore *roux_leaf_store_new(const RouxLeafSettings *settings, const char *url,
                                   const char *identity);
void roux_leaf_store_free(RouxLeafStore *store);

/* NULL if there is none at that path. */
const RouxLeafAction *roux_leaf_action_at(const char *path);
/* The body of the answer, which tells of any failure. */
GString *roux_leaf_act(RouxLeafStore *store, const RouxLeafAction *action, const GString *body);

#endif
