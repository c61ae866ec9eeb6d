/* The hashes by which a record is compared with the flow as it is later. None covers a password. */
#ifndef ROUX_NOTEBOOK_ACCESS_RECORD_H
#define ROUX_NOTEBOOK_ACCESS_RECORD_H

#include "flow/role.h"

json_t *roux_access_connection_mark(const RouxConnection *connection);
json_t *roux_access_file_mark(const RouxDataset *file);
/* NULL without a role, or if it has no login there. */
json_t *roux_access_login_mark(const RouxRole *role, const RouxConnection *connection);

#endif
