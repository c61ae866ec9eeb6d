/* The options of an event store whose tables are on leaf processes: leaves, token and deadline. */
#ifndef ROUX_CONNECTION_FLEET_H
#define ROUX_CONNECTION_FLEET_H

#include "base/base.h"
#include "roux/connector.h"

enum { ROUX_MAX_LEAVES = 256 };

/* It borrows from the options. */
typedef struct {
    const RouxOptions *options;
    size_t n_leaves;
    const char *token;
    int64_t deadline_ms;
} RouxFleet;

bool roux_has_leaves(const RouxConnSettings *settings);
/* Of options that have been checked. */
RouxFleet roux_fleet_of(const RouxConnSettings *settings);
const char *roux_fleet_url(const RouxFleet *fleet, size_t leaf);

/* `*culprit` is then the option at fault. */
bool roux_fleet_check(const RouxOptions *options, const char **culprit, RouxError **err);
bool roux_leaf_token_check(const char *token, RouxError **err);
/* Fails, saying that `what` does not work there, if the connection has leaves. */
bool roux_check_no_leaves(const RouxConnSettings *settings, const char *what, RouxError **err);

#endif
