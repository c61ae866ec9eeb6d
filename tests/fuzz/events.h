/* What the targets of the event store share: tables in memory, and answers as text. */
#ifndef ROUX_TESTS_FUZZ_EVENTS_H
#define ROUX_TESTS_FUZZ_EVENTS_H

#include "eventstore/store/contents.h"
#include "fuzz/fuzz.h"

enum { FUZZ_N_EVENTS = 24 };

/* Some of the same few events, which have fields of every kind, gaps and weights. */
GBytes *fuzz_events_block(int first, int n);
/* Those events, in blocks of `block_rows`. */
RouxContents *fuzz_events_contents(int first, int n, int block_rows);
RouxEventTable *fuzz_events_table_take(RouxContents *contents);

/* Runs a query in which the table is "e", and gives its rows sorted, with doubles rounded. NULL if
 * it is refused, or is too much work. */
char *fuzz_events_answer(RouxEventTable *table, const char *sql);
/* Takes a byte, and gives one of some queries that between them use all of the query engine. */
const char *fuzz_take_query(FuzzInput *input);

#endif
