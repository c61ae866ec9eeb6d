/* leaf/ is a process that serves one folder of event tables to whoever has its token.
 *
 *   leaf.c     listening, the token, and stopping
 *   actions.c  the requests of connectors/leaves/message.h
 *
 * Nothing is loaded: each request opens what it needs, so a leaf that has just started answers as
 * any other does. */
#ifndef ROUX_SERVER_LEAF_LEAF_H
#define ROUX_SERVER_LEAF_LEAF_H

#include "base/base.h"

typedef struct {
    const char *dir, *host;
    int port; /* 0: any that is free */
    const char *token;
    const char *certificate, *key; /* paths; NULL without TLS */
    int64_t max_bytes;             /* 0: as the disk allows */
} RouxLeafSettings;

typedef struct RouxLeafServer RouxLeafServer;

/* It borrows the settings, and serves on threads of its own. */
RouxLeafServer *roux_leaf_server_start(const RouxLeafSettings *settings, RouxError **err);
const char *roux_leaf_server_url(const RouxLeafServer *self);
/* Refuses new requests, and first finishes those that are under way. */
void roux_leaf_server_free(RouxLeafServer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxLeafServer, roux_leaf_server_free)

#endif
