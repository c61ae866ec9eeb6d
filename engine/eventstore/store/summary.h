/* What a table holds and how it is stored, from reading all of it. */
#ifndef ROUX_EVENTSTORE_STORE_SUMMARY_H
#define ROUX_EVENTSTORE_STORE_SUMMARY_H

#include "eventstore/store/table.h"

typedef struct {
    unsigned kinds;     /* a bit for each RouxDatumKind that some row has */
    unsigned encodings; /* as from roux_column_encodings, for any block */
    int64_t n_values, n_bytes;
} RouxFieldSummary;

/* Only the first and the last two count what is damaged. */
typedef struct {
    int64_t n_blocks;
    int64_t n_rows;
    double n_events; /* weighted by sample_rate */
    int64_t min_time, max_time;
    RouxFieldSummary *fields; /* one for each of the table's */
    int64_t n_lost_rows;
    GPtrArray *damage; /* a sentence for each part, that names it */
} RouxTableSummary;

/* With nothing counted yet. */
RouxTableSummary *roux_table_summary_new(const RouxEventTable *table);
/* Checks every checksum. Damage is no failure. */
RouxTableSummary *roux_table_summarise(const RouxEventTable *table, RouxMonitor *monitor,
                                       RouxError **err);
void roux_table_summary_free(RouxTableSummary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxTableSummary, roux_table_summary_free)

#endif
