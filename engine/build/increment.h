/* One change to an output that is not replaced whole: an append, a merge, new versions, a period.
 *
 * The recipe's rows go to a temporary table, the batch. The output is then amended in a transaction
 * that its ledger row will commit. Only a new table, or one whose shape changes, is staged.
 *
 *   increment.c  the order of it, and what the ledger keeps
 *   batch.c      which rows are read, by watermark.c and new_files.c
 *   drift.c      opening the table, with the columns that the batch needs, by narrow.c
 *   merge.c      the rows of a key, by keys.c and old_rows.c; period_rows.c, those of a period
 *   changes.c    which periods have changed, for the recipes that follow the output */
#ifndef ROUX_BUILD_INCREMENT_H
#define ROUX_BUILD_INCREMENT_H

#include "base/builder.h"
#include "build/statement.h"
#include "sql/quote.h"

#define ROUX_BATCH_TABLE "_roux_batch"

typedef struct {
    const char *name; /* NULL: there is none yet */
    const char *sql;  /* for FROM, with its schema */
    RouxSchema *columns;
    int64_t n_rows;
} RouxTable;

typedef struct RouxIncrement {
    RouxSession *session;
    const RouxWriting *writing;
    const RouxDataset *output;
    RouxConn *conn;
    GStringChunk *strings;
    json_t *state; /* the member "increment" of the record that will be published */

    RouxTable table; /* the output */
    bool is_staged;  /* it is a stage, and not what readers see */
    RouxTable batch;
    bool is_first;  /* the batch went straight into a new table */
    RouxTable keys; /* of all the source's rows, if the batch has only some */
    bool has_changed;
    bool is_reshaped;       /* its indexes are to change */
    bool must_copy;         /* more batches will follow, so the table must be a stage */
    bool keeps_columns;     /* even a new column is an error, as the caller can start afresh */
    bool has_other_columns; /* it has failed for that reason */

    RouxValue bound;  /* the least cursor to read; NULL: every row is read */
    bool is_narrowed; /* the source's database has left out the rows below it */
    bool reads_all;   /* it must not */
    int64_t period;
    bool reads_nothing;
    json_t *files;            /* of a glob that is appended, by name; may be NULL */
    GPtrArray *changed_files; /* the names of those whose rows are replaced */
} RouxIncrement;

/* The output must be locked, and `entry` its own. `afresh` starts from no rows. */
RouxIncrement *roux_increment_new(RouxSession *session, const RouxEntry *entry, bool afresh,
                                  RouxError **err);
void roux_increment_free(RouxIncrement *self);
/* Fails if the entry is of rows that were gathered in a way that the recipe would now lose. */
bool roux_increment_check_mode(const RouxRecipe *recipe, const RouxEntry *entry, RouxError **err);
/* Applies the batch. The session's stage for the output is then the table as it would be. Fails
 * with ROUX_ERROR_RESTART if the recipe must run again, now that its files' types are known. */
bool roux_increment_apply(RouxIncrement *self, RouxError **err);

/* The rest is for the files that this header lists. */

/* The result lasts as long as the increment. */

const char *roux_increment_keep_take(RouxIncrement *self, char *text);
/* As roux_sql_format, but the increment owns the result. */
#define ROUX_SQL(self, ...)                                                                        \
    roux_increment_keep_take(self, roux_sql_format((self)->conn->dialect, __VA_ARGS__))
/* The first row of a result, or none. */
RouxBuilder *roux_increment_ask(RouxIncrement *self, const char *sql, RouxError **err);
/* Whether any of a table's rows meets a condition. */
bool roux_increment_any(RouxIncrement *self, const RouxTable *table, const char *condition,
                        bool *found, RouxError **err);
bool roux_increment_delete(RouxIncrement *self, RouxTable *table, const char *condition,
                           RouxError **err);
/* Adds the batch's rows that meet a condition, with `more` values (or "") for `more_names`. */
bool roux_increment_insert(RouxIncrement *self, const char *condition, const char *more_names,
                           const char *more, RouxError **err);
/* Makes a stage the output's table. */
bool roux_increment_stage(RouxIncrement *self, RouxStageRequest request, RouxError **err);
/* Places an error at one of the recipe's options, and names that. Returns false. */
bool roux_increment_blame(const RouxIncrement *self, const char *option, RouxError **err);
/* NULL, with an error, if the table has no such column. */
const RouxField *roux_table_field(const RouxTable *table, const char *name, RouxError **err);

#endif
