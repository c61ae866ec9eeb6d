/* The typing rules: from a survey's evidence to how each column is read, and what to tell the user
 * about it. */
#ifndef ROUX_FILES_PLAN_H
#define ROUX_FILES_PLAN_H

#include "connectors/files/survey.h"

typedef struct {
    long field; /* in the schema; -1: the column is left out, being empty and unwanted */
    RouxReading reading;
} RouxPlannedColumn;

typedef struct {
    RouxSchema *schema; /* the file column, if any, is last */
    RouxPlannedColumn *columns;
    size_t n_columns;
    GPtrArray *notices;
} RouxPlan;

/* `file_column` may be NULL. Fails if a declared column is missing, or has two readings. */
RouxPlan *roux_plan_new(const RouxSurvey *survey, const RouxSpellings *spellings,
                        const char *file_column, RouxError **err);
void roux_plan_free(RouxPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxPlan, roux_plan_free)

/* Whether both read every cell alike. `later` is of the same survey as `earlier`. */
bool roux_plan_agrees(const RouxPlan *earlier, const RouxPlan *later);

#endif
