/* Taking the lines that files have gained since a memo was written. */
#ifndef ROUX_RECIPES_EVENTS_FOLLOW_H
#define ROUX_RECIPES_EVENTS_FOLLOW_H

#include "eventstore/intake/intake.h"
#include "roux/connector.h"

/* Why there may be any, as words to follow the input's name; or NULL. It opens no file. The place's
 * name is relative to `dir`. */
bool roux_logs_find_news(const char *dir, const RouxPlace *place, const json_t *memo,
                         const char **news, RouxError **err);
/* Brings the memo up to date. */
bool roux_take_from_logs(const char *dir, const RouxPlace *place, json_t *memo, RouxIntake *intake,
                         RouxMonitor *monitor, RouxError **err);

#endif
