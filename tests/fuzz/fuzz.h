/* fuzz/ has a folder for each fuzz target. A target takes any bytes, and aborts if a rule is
 * broken. libfuzzer.c makes a fuzzer of one; replay.c runs any of them on files. */
#ifndef ROUX_TESTS_FUZZ_H
#define ROUX_TESTS_FUZZ_H

#include "base/base.h"

/* What is left of an input. */
typedef struct {
    const char *bytes;
    size_t length;
} FuzzInput;

/* False if Roux refused the input at the door. */
typedef bool FuzzTarget(FuzzInput input);
FuzzTarget fuzz_cron, fuzz_event_sql, fuzz_event_store, fuzz_partials, fuzz_sql, fuzz_values;

/* Takes the next line, and gives it without its ending. */
char *fuzz_take_line(FuzzInput *input);
/* Takes all that is left. */
char *fuzz_take_rest(FuzzInput *input);

/* For a call that failed: it said why, and that can be shown. Clears the error, and returns false.
 */
bool fuzz_refused(RouxError **err);

#endif
