/* What `roux events ingest` and `roux events tail` share: their flags, and their last words. */
#ifndef ROUX_CLI_EVENTS_INPUT_H
#define ROUX_CLI_EVENTS_INPUT_H

#include "cli/events.h"
#include "eventstore/intake/packer.h"

/* Start it zeroed. */
typedef struct {
    RouxEventTarget target;
    char *time_field, *format, **option_flags;
    int sample;
    gboolean wants_json;

    RouxFlow *file_flow;        /* holds the options */
    const RouxOptions *options; /* of a file */
    RouxIntakeRules rules;
} RouxEventInput;

/* Parses the command line, and finds the table. A failure is one of usage. */
bool roux_event_input_parse(RouxCli *cli, RouxEventInput *input);
void roux_event_input_clear(RouxEventInput *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxEventInput, roux_event_input_clear)

void roux_event_input_print(const RouxEventInput *input, RouxIntakeCounts counts,
                            const char *rejects_path);

#endif
