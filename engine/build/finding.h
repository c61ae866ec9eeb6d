/* What one check finds in one output. */
#ifndef ROUX_BUILD_FINDING_H
#define ROUX_BUILD_FINDING_H

#include "base/builder.h"
#include "build/check.h"

enum { ROUX_KEPT_ROWS = 1000 };

typedef struct {
    char *fault;       /* NULL: it passed */
    RouxBuilder *rows; /* the first of those that offend; may be NULL */
} RouxFinding;

/* With `only_new`, the rows that are not among the subject's new ones are known to pass. */
bool roux_check_examine(RouxSession *session, const RouxCheck *check, RouxCheckSubject *subject,
                        bool only_new, RouxFinding *finding, RouxError **err);
void roux_finding_clear(RouxFinding *finding);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxFinding, roux_finding_clear)

#endif
