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
/* A table's rows may be unsettled. */
RouxReader *roux_subject_read(RouxSubject *subject, RouxError **err);
void roux_subject_clear(RouxSubject *subject);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxSubject, roux_subject_clear)

/* Fails if the dataset is an output that no build has made. */
bool roux_check_built(RouxSession *session, const RouxDataset *dataset, RouxError **err);

#endif
