/* Who may see an answer that came from an archive: on a server, the login decides. */
#ifndef ROUX_EVENTSTORE_SQL_LOGINS_H
#define ROUX_EVENTSTORE_SQL_LOGINS_H

#include "eventstore/sql/tree.h"

/* Appends a mark for each login through which the statement may read an archive, so nothing if its
 * times are all live. With `checks`, fails unless those logins may read the columns that it uses.
 */
bool roux_tree_logins(RouxTree *tree, const RouxEventHost *host, bool checks, GString *marks,
                      RouxError **err);

#endif
