/* A fingerprint is all that a recipe's output depends on, as hashes under names that read as
 * words: "option query", "variable top_n", "input orders". Comparing two gives the reason for a
 * rebuild. The names are stored in the ledger, so they are part of its format. No I/O here. */
#ifndef ROUX_BUILD_FINGERPRINT_H
#define ROUX_BUILD_FINGERPRINT_H

#include "flow/flow.h"

typedef struct RouxFingerprint RouxFingerprint;

/* Starts with what flow.lua and the script say. */
RouxFingerprint *roux_fingerprint_new(const RouxRecipe *recipe);
void roux_fingerprint_free(RouxFingerprint *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxFingerprint, roux_fingerprint_free)

/* Each of these accepts a NULL fingerprint. */

/* `version` is NULL for an input that counts as changed on every build. */
void roux_fingerprint_note_input(RouxFingerprint *self, const RouxDataset *input,
                                 const char *version);
/* `value` is NULL if there is no such variable. A NULL name stands for all of them. */
void roux_fingerprint_note_variable(RouxFingerprint *self, const char *name, const json_t *value);
void roux_fingerprint_note_module(RouxFingerprint *self, const char *path, const char *text);
/* It must have been prepared. */
void roux_fingerprint_note_udf(RouxFingerprint *self, const RouxUdf *udf);
void roux_fingerprint_note_date(RouxFingerprint *self, int64_t now_us);
/* Something was read that Roux cannot watch. The text becomes the next build's reason. */
void roux_fingerprint_note_unwatched(RouxFingerprint *self, const char *format, ...) ROUX_PRINTF(2);

/* Takes the udfs that checks called. When one changes, the recipe is stale but its rows are not. */
void roux_fingerprint_note_checks(RouxFingerprint *self, const RouxFingerprint *of_checks);

json_t *roux_fingerprint_to_json(const RouxFingerprint *self);

/* How things stand now, for what a recipe turned out to read when it last ran. */
typedef struct {
    const RouxFlow *flow;
    int64_t now_us;
    char *(*read_module)(const RouxFlow *flow, const char *path); /* NULL if it cannot be read */
    char *(*hash_udf)(const RouxUdf *udf);                        /* likewise */
} RouxPresent;

/* Why an output stored with `previous` is stale; NULL if it is fresh. With `of_rows`, its checks
 * and indexes do not count. */
char *roux_fingerprint_compare(const RouxFingerprint *current, const json_t *previous,
                               const RouxPresent *present, bool of_rows);
/* Adds what `previous` had read and this run has not, with the hash that it has now. */
void roux_fingerprint_inherit(RouxFingerprint *self, const json_t *previous,
                              const RouxPresent *present);

#endif
