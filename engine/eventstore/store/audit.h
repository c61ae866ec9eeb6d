/* Checksums show that a block is as its maker left it. Queries also rely on what its directory says
 * of the values, so a block that another process has made is held to that before it is stored. */
#ifndef ROUX_EVENTSTORE_STORE_AUDIT_H
#define ROUX_EVENTSTORE_STORE_AUDIT_H

#include "eventstore/store/block.h"

/* Decodes every column. ROUX_ERROR_DATA if one is damaged, or could not have come from a draft. */
bool roux_block_audit(const RouxBlock *block, RouxError **err);

#endif
