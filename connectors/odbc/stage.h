#ifndef ROUX_ODBC_STAGE_H
#define ROUX_ODBC_STAGE_H

#include "connectors/odbc/session.h"

/* Its indexes are only noted: publishing makes them, on whichever table comes to be the output. */
bool roux_odbc_stage(RouxConn *conn, const RouxStageRequest *request, RouxStage *result,
                     RouxError **err);

#endif
