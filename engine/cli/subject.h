/* The DATASET|FILE argument of a command that looks at data. */
#ifndef ROUX_CLI_SUBJECT_H
#define ROUX_CLI_SUBJECT_H

#include "cli/cli.h"

typedef struct {
    char **options; /* --option */
    RouxFlow *flow;
    RouxWarehouse *warehouse;
    RouxSession session;
    const RouxDataset *dataset;
} RouxSubject;

#define ROUX_SUBJECT_FLAGS(subject)                                                                \
    ROUX_FLAG("option", FILENAME_ARRAY, &(subject).options, "Read a file with this option",        \
              "NAME=VALUE")

/* Finds what the first argument names. Returns ROUX_EXIT_DONE if there is something to read. */
int roux_subject_open(RouxCli *cli, RouxSubject *subject);
/* A table's rows may be unsettled, and may end after `rows_wanted` unless that is 0. */
RouxReader *roux_subject_read(RouxSubject *subject, size_t rows_wanted, RouxError **err);
void roux_subject_clear(RouxSubject *subject);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxSubject, roux_subject_clear)

#endif
