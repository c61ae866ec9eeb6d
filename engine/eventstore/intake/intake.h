/* intake/ turns lines and rows into the blocks of one table.
 *
 *   inflow     the bytes of a file or pipe, unzipped
 *   intake     cuts text into stretches of whole lines, and stages their blocks in order
 *   document   refuses JSON that is not in lines
 *   stretch    one of those, which a thread of its own packs
 *   json_line  a line as named values; flat_line is its short cut, and rows the same for a batch
 *   packer     gives those a time and a weight, samples them, and fills blocks
 *   shape      spares it looking up each event's names
 *   otlp       OpenTelemetry's logs, straight to a packer
 *   rejects    the file that keeps the bad lines
 *
 * An intake is used by one thread at a time. After a failure it may only be freed. */
#ifndef ROUX_EVENTSTORE_INTAKE_INTAKE_H
#define ROUX_EVENTSTORE_INTAKE_INTAKE_H

#include "eventstore/intake/packer.h"
#include "eventstore/store/writer.h"

enum {
    ROUX_MAX_EVENT_MB = 8,      /* a longer line is a bad one */
    ROUX_MAX_BAD_LINE_MB = 256, /* a longer one fails the intake */
    ROUX_MAX_GATHERED_REJECTS_KB = 256,
};

typedef struct RouxIntake RouxIntake;

/* Borrows the writer, which is that of table `name` in the store at `dir`, and the rules' text. */
RouxIntake *roux_intake_new(RouxEventWriter *writer, const char *dir, const char *name,
                            RouxIntakeRules rules, RouxMonitor *monitor);
/* One with no table, which adds what it stages to `blocks`, as GBytes. `rejects` gets the first
 * ROUX_MAX_GATHERED_REJECTS_KB of what a rejects file would. */
RouxIntake *roux_intake_new_gathering(GPtrArray *blocks, GString *rejects, RouxIntakeRules rules,
                                      RouxMonitor *monitor);
/* Has one whose writer is NULL add its blocks there too. It keeps its rejects file. */
void roux_intake_divert(RouxIntake *intake, GPtrArray *blocks);
void roux_intake_free(RouxIntake *intake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxIntake, roux_intake_free)

/* Says where the lines or rows that follow come from. It is copied. An unfinished line of the last
 * origin is dropped. */
void roux_intake_begin(RouxIntake *intake, RouxOrigin origin);

/* Has a push fail if an origin that is begun from now on is a JSON document over several lines. It
 * is not for a log that is followed, which its reader could neither mend nor get past. */
void roux_intake_refuse_documents(RouxIntake *intake);
/* Checks, as a push would, whole JSON lines that another reader is to take. */
bool roux_intake_check_lines(RouxIntake *intake, const char *at, const char *end, RouxError **err);

/* JSON lines, cut anywhere. */
bool roux_intake_push(RouxIntake *intake, const char *bytes, size_t length, RouxError **err);

/* What has been pushed of a line that has not ended. */
typedef struct {
    const char *bytes; /* valid until the next call */
    size_t length;
    bool is_rejected; /* already, for its length. It must be ended before another origin begins */
    int64_t n_lines_before;
} RouxUnfinished;
RouxUnfinished roux_intake_unfinished(const RouxIntake *intake);

/* Adds the rows that `wanted` marks, or all if it is NULL. With `is_traced`, the last two columns
 * are no fields, but each row's file and line. */
bool roux_intake_add_rows(RouxIntake *intake, const RouxBatch *batch, const bool *wanted,
                          bool is_traced, RouxError **err);
/* Takes a line that another reader found to be bad. */
bool roux_intake_reject(RouxIntake *intake, int64_t line, const char *reason, RouxDatum text,
                        RouxError **err);

/* Stages every row, and every line that has ended. */
bool roux_intake_flush(RouxIntake *intake, RouxError **err);
/* Of all that has been staged. */
RouxIntakeCounts roux_intake_counts(const RouxIntake *intake);
/* Adds the bad lines that have been staged to the table's rejects file. Call it just before a
 * commit, so that a kill may double them but cannot lose them. */
bool roux_intake_keep_rejects(RouxIntake *intake, RouxError **err);
const char *roux_intake_rejects_path(const RouxIntake *intake);
/* Gives the notices that sum up what was wrong with the input. `time_option` is what the user
 * writes before the name of the time's field; in a URL, it starts with "?". */
void roux_intake_sum_up(const RouxIntake *intake, const char *time_option);

#endif
