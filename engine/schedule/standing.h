/* How an alert stands, from check to check: which of its groups fire, and since when. It is kept as
 * JSON, with the messages that its changes have made. No I/O here. */
#ifndef ROUX_SCHEDULE_STANDING_H
#define ROUX_SCHEDULE_STANDING_H

#include "flow/alert.h"

/* The instant of the last check that its interval calls for. */
int64_t roux_standing_due(const RouxAlert *alert, int64_t now_us);
/* Whether that check, or a later one, has been made. */
bool roux_standing_has_checked(const json_t *standing, int64_t at_us);

/* Each takes in the check of that instant, and adds to `news` the messages that it calls for. The
 * first fails, though it takes in what it can, if it cannot judge every group. */
bool roux_standing_advance(json_t *standing, const RouxAlert *alert, const json_t *measurement,
                           int64_t at_us, json_t *news, RouxError **err);
/* `error` is NULL if the check went well. */
void roux_standing_conclude(json_t *standing, const RouxAlert *alert, const RouxError *error,
                            int64_t at_us, json_t *news);

/* As in "roux alert list --json". Without `shows_data`, it has nothing that came from the query. */
json_t *roux_standing_describe(const json_t *standing, const RouxAlert *alert, bool shows_data);

#endif
