/* The ledger of a file that Roux wrote is a hidden JSON file beside it, which lists contents by
 * their hash, each with its row. Publishing lists the new content beside the old and then renames
 * the stage, so whichever stands there after a kill has its row. A file with any other content was
 * made or edited by someone else. */
#ifndef ROUX_FILES_LEDGER_H
#define ROUX_FILES_LEDGER_H

#include "connectors/files/paths.h"
#include "roux/connector.h"

#define ROUX_STAGE_ROLE "stage"

bool roux_file_ledger_read(const RouxFile *file, const RouxMonitor *monitor, RouxLedgerRow *row,
                           RouxError **err);
/* Lists the stage's content under `row`, durably. Refuses if the file is not Roux's. */
bool roux_file_ledger_add(const RouxFile *file, const RouxFile *stage, const RouxLedgerRow *row,
                          const RouxMonitor *monitor, RouxError **err);

#endif
