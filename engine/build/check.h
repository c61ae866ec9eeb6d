/* Running a recipe's checks, on its stages before they are published or on what is built. */
#ifndef ROUX_BUILD_CHECK_H
#define ROUX_BUILD_CHECK_H

#include "build/session.h"

/* One output, as the session finds it under its own name. */
typedef struct {
    const RouxDataset *output;
    const RouxSchema *columns;
    int64_t n_rows;        /* -1: they must be counted */
    const json_t *volumes; /* the rows of its recent builds, oldest first; may be NULL */

    /* For a table that is changed in place. */
    const char *new_rows; /* a scratch table with every row that is new in it; may be NULL */
    const json_t *passed; /* the checks that the other rows have passed; may be NULL */
    bool is_unfinished;   /* more periods are to come */

    json_t *passes;     /* gets the checks that the whole table now passes; may be NULL */
    bool new_rows_fail; /* is set if they fail a check whatever the other rows are */
} RouxCheckSubject;

/* Adds {output, check, status, message} to `results` for each check on each output. A check that
 * fails is an error only once all have run, and its rows are kept. */
bool roux_checks_run(RouxSession *session, RouxCheckSubject *subjects, size_t n_subjects,
                     json_t *results, RouxError **err);

/* What a record remembers for volume checks, with one more build. NULL if the recipe has none. */
json_t *roux_volumes_after(const RouxRecipe *recipe, const json_t *volumes, int64_t n_rows);
/* A copy of the row counts that a record remembers; may be NULL. */
json_t *roux_volumes_of(const json_t *record);

#endif
