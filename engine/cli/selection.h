/* The flags by which a command chooses recipes. Its arguments are the targets. */
#ifndef ROUX_CLI_SELECTION_H
#define ROUX_CLI_SELECTION_H

#include "cli/cli.h"
#include "flow/select.h"

typedef struct {
    char **tags;
    gboolean only, downstream;
} RouxSelectionFlags;

#define ROUX_SELECTION_FLAGS(flags)                                                                \
    ROUX_FLAG("tag", FILENAME_ARRAY, &(flags).tags, "Choose the recipes with this tag", "TAG"),    \
        ROUX_FLAG("only", NONE, &(flags).only, "Leave out what the targets read", NULL),           \
        ROUX_FLAG("downstream", NONE, &(flags).downstream, "Add what reads the targets", NULL)

static inline RouxSelection roux_cli_selection(const RouxCli *cli, const RouxSelectionFlags *flags)
{
    return (RouxSelection){cli->arguments, flags->tags, flags->only, flags->downstream};
}

static inline void roux_selection_flags_clear(RouxSelectionFlags *flags)
{
    g_strfreev(flags->tags);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxSelectionFlags, roux_selection_flags_clear)

#endif
