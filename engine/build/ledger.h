/* What the ledger says of one output. Connectors store the rows; this is their meaning. */
#ifndef ROUX_BUILD_LEDGER_H
#define ROUX_BUILD_LEDGER_H

#include "connection/connection.h"

enum { ROUX_LEDGER_FORMAT = 1 };

typedef struct {
    bool exists;    /* something stands at the place */
    int format;     /* 0: it is not Roux's */
    char *build_id; /* NULL: no build of it has finished */
    /* Read-only; NULL without a build. Its members are "recipe", "built_at", "fingerprint",
     * "types", "rows" (not for a view) and, where they apply, "memo", "volumes" and "increment". */
    json_t *record;
    bool replaced; /* with format 0: what Roux made there has been replaced or altered */
} RouxEntry;

/* Fills one entry for each place. */
bool roux_entries_read(RouxConn *conn, const RouxPlace *places, size_t n, RouxEntry *entries,
                       RouxError **err);
/* Publishes the stages of these places with their entries. */
bool roux_entries_publish(RouxConn *conn, const RouxPlace *places, const RouxEntry *entries,
                          size_t n, RouxError **err);

/* Fails if a later version of Roux wrote it. */
bool roux_entry_check_format(const RouxEntry *entry, const char *dataset, RouxError **err);
RouxEntry roux_entry_copy(const RouxEntry *entry);
void roux_entry_clear(RouxEntry *entry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxEntry, roux_entry_clear)

#endif
