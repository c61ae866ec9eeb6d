/* An alert's messages, from when they are made until each receiver has had them, in order. They are
 * kept in its standing, and so written down with the change that made them. The id of the last that
 * each receiver has had is in a small file of its own. */
#ifndef ROUX_SCHEDULE_OUTBOX_H
#define ROUX_SCHEDULE_OUTBOX_H

#include "flow/alert.h"
#include "schedule/scheduler.h"

/* Returns how many old messages had to go to make room. */
size_t roux_outbox_add(json_t *standing, json_t *messages);
size_t roux_outbox_size(const json_t *standing);
/* Sends what it can, and removes what all have had. A receiver that fails holds up no other. */
bool roux_outbox_deliver(json_t *standing, const RouxSchedulerSettings *settings,
                         const RouxAlert *alert, RouxError **err);

#endif
