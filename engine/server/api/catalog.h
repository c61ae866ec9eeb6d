/* The tables and columns that a session may read. */
#ifndef ROUX_SERVER_API_CATALOG_H
#define ROUX_SERVER_API_CATALOG_H

#include "build/session.h"

/* A list of the schema "Table". A database that is not there yet has none. */
json_t *roux_catalog_list(RouxSession *session, const RouxConnection *connection, RouxError **err);
/* The first rows of the one that has this name, with the columns that are listed for it. */
RouxReader *roux_catalog_sample(RouxSession *session, const RouxConnection *connection,
                                const char *name, size_t n_rows, RouxError **err);

#endif
