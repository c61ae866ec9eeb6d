/* An event table "t" of numbered events, written and read straight through the store. An event's
 * other fields follow from its number, so a wrong value is seen wherever it is read. */
#ifndef ROUX_TESTS_STORE_H
#define ROUX_TESTS_STORE_H

#include "eventstore/store/draft.h"
#include "eventstore/store/writer.h"
#include "rows.h"

typedef int64_t (*TimeOf)(int64_t id);

/* The events from `first`. With a NULL `time_of`, an event's time is its number. */
GBytes *store_block(int64_t first, int64_t n, TimeOf time_of);
RouxEventWriter *store_writer(const char *dir);
/* Stages them, in as many blocks as it takes. */
void store_add(RouxEventWriter *writer, int64_t first, int64_t n, TimeOf time_of);
/* Stages them and commits, with the number after the last as "next" in the state. */
bool store_try_append(RouxEventWriter *writer, int64_t first, int64_t n, RouxError **err);
void store_append(RouxEventWriter *writer, int64_t first, int64_t n);

typedef struct {
    int64_t id, time;
    double weight;
} StoreEvent;

typedef struct {
    StoreEvent *events;
    int64_t n_events;
    int64_t n_lost;   /* in the log and in damaged blocks */
    size_t n_damaged; /* parts of the log, and blocks */
    size_t n_blocks;
    int64_t next; /* from the state; 0 if it has none */
} StoreRows;

void store_rows_free(StoreRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoreRows, store_rows_free)

StoreRows *store_read_table(const RouxEventTable *table);
StoreRows *store_read(const char *dir);
/* The table has the events from `first` up to `end`, in order, and no damage. */
void assert_store_holds(const char *dir, int64_t first, int64_t end);

/* The path of one of the table's files, which lasts as long as the program. */
const char *store_path(const char *dir, const char *file);
/* How many files directly in the table's folder match a glob; `n_bytes` may be NULL. */
size_t store_count_files(const char *dir, const char *glob, int64_t *n_bytes);
/* Inverts a byte of a file; a negative offset counts from its end. */
void store_flip(const char *path, int64_t offset);

#endif
