/* Filling the stage of a locked place. */
#ifndef ROUX_TRINO_STAGE_H
#define ROUX_TRINO_STAGE_H

#include "roux/connector.h"

bool roux_trino_stage(RouxConn *conn, const RouxStageRequest *request, RouxStage *stage,
                      RouxError **err);

#endif
