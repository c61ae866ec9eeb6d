/* The built-in connectors, behind tables that count their calls and fail a chosen one. The count is
 * the process's, so only one thread at a time may use them. */
#ifndef ROUX_TESTS_FAULTS_H
#define ROUX_TESTS_FAULTS_H

#include "flow/flow.h"

#define FAULT_MESSAGE "a fault that the test chose"

typedef struct {
    bool is_transient;     /* so a recipe with retries tries again */
    bool lasts;            /* every later call fails too, and no database hears of an unlock */
    bool loses_the_answer; /* only `publish` counts, and it fails after it has taken effect */
} Fault;

typedef struct {
    const char *failed_call;         /* the name of the first; NULL if there were too few calls */
    int n_conns, n_readers, n_locks; /* that are still open, or held */
} FaultTally;

const RouxRegistry *faulty_registry(void);
/* Fails call number `n`, from 1. The `next` of a connector's reader is a call too. */
void fault_arm(Fault fault, int n);
FaultTally fault_disarm(void);

#endif
