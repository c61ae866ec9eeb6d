#include "cli/events_input.h"

#include "api/builtins.h"
#include "base/text.h"

static bool read_flags(RouxCli *cli, RouxEventInput *self)
{
    static const char *const formats[] = {"jsonl", "csv", "tsv", "ndjson", NULL};
    if (!roux_cli_check_least(cli, "--sample", self->sample, 1) ||
        !roux_cli_choose(cli, "--format", self->format, formats, &(int){0}))
        return false;
    self->file_flow = roux_flow_for_file(&roux_builtins, ".", "-", self->option_flags, &cli->error);
    if (!self->file_flow)
        return false;
    const RouxDataset *file = self->file_flow->datasets->pdata[0];
    if (self->format)
        json_object_set_new(file->declaration->options, "format", json_string(self->format));
    self->options = file->place.options;
    self->rules = (RouxIntakeRules){self->time_field, self->sample, cli->is_clock_set, cli->now_us};
    return true;
}

bool roux_event_input_parse(RouxCli *cli, RouxEventInput *input)
{
    const GOptionEntry flags[] = {
        ROUX_EVENT_TARGET_FLAGS(input->target),
        ROUX_FLAG("time", FILENAME, &input->time_field, "The field that holds the time", "FIELD"),
        ROUX_FLAG("sample", INT, &input->sample, "Keep one event in N, with N times its weight",
                  "N"),
        ROUX_FLAG("format", FILENAME, &input->format, "jsonl, csv or tsv", "FORMAT"),
        ROUX_FLAG("option", FILENAME_ARRAY, &input->option_flags, "Read with this file option",
                  "NAME=VALUE"),
        ROUX_FLAG("json", NONE, &input->wants_json, "Print the counts as JSON", NULL),
        {0},
    };
    input->sample = 1;
    return roux_cli_parse(cli, flags) && read_flags(cli, input) &&
           roux_event_target_find(cli, &input->target);
}

void roux_event_input_clear(RouxEventInput *input)
{
    roux_flow_free(input->file_flow);
    roux_event_target_clear(&input->target);
    g_free(input->time_field);
    g_free(input->format);
    g_strfreev(input->option_flags);
}

void roux_event_input_print(const RouxEventInput *input, RouxIntakeCounts counts,
                            const char *rejects_path)
{
    if (input->wants_json) {
        g_autoptr(json_t) outcome = json_pack(
            "{ss sI sI sI ss?}", "table", input->target.name, "added", (json_int_t)counts.n_stored,
            "sampled_out", (json_int_t)(counts.n_good - counts.n_stored), "rejected",
            (json_int_t)counts.n_bad, "rejects_file", counts.n_bad ? rejects_path : NULL);
        roux_cli_print_json(outcome);
        return;
    }
    g_autofree char *n_stored = roux_count_of(counts.n_stored, "event", "events");
    g_autofree char *n_good = roux_count_text(counts.n_good);
    printf("added %s to %s", n_stored, input->target.name);
    if (input->sample > 1)
        printf(", a sample of %s", n_good);
    putchar('\n');
}
