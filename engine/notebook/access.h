/* Whether a role may see rows that were fetched earlier, perhaps by someone else. */
#ifndef ROUX_NOTEBOOK_ACCESS_H
#define ROUX_NOTEBOOK_ACCESS_H

#include "build/statement.h"

/* A temporary table with the rows of another cell, whose own statements are judged apart. */
typedef struct {
    const char *table;
    const RouxSchema *schema;
} RouxCarried;

/* All that is needed to judge a statement later, as a JSON object that is saved with its rows and
 * holds no password. To be called just before the statement runs. It never fails: what it cannot
 * find out counts against sharing. */
json_t *roux_access_record(RouxSession *session, const RouxBound *bound, const RouxCarried *carried,
                           size_t n_carried);

/* Adds a record to a result's `statements` if a variable behind it, or with NULL any, holds a
 * secret. That is settled now, since the secret may be another by the time that the rows are shown.
 */
void roux_access_record_variable(json_t *statements, const RouxFlow *flow, const char *name);

/* In order: the verdict on several statements is the greatest of theirs. */
typedef enum {
    ROUX_VERDICT_SAME_ROWS,  /* the role could run it now, and it would mean the same */
    ROUX_VERDICT_OTHER_ROWS, /* it could, but might get other rows than these */
    ROUX_VERDICT_DENIED,     /* it could not, or that cannot be found out */
} RouxAccessVerdict;

/* `session` is on the role's warehouse. Any verdict but the first fills `why`. */
RouxAccessVerdict roux_access_judge(RouxSession *session, const json_t *record, RouxError **why);

#endif
