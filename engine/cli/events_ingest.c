#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/events_input.h"
#include "connectors/events/events.h"
#include "connectors/events/feed.h"
#include "connectors/events/ledger.h"
#include "connectors/leaves/send.h"
#include "eventstore/intake/inflow.h"
#include "eventstore/store/folder.h"

#define STANDARD_INPUT "standard input"

/* Standard input is committed after so long at the latest, and no sooner even if it pauses. */
enum { BUSY_COMMIT_US = 1000000, IDLE_COMMIT_US = 200000 };

typedef struct {
    RouxCli *cli;
    RouxEventInput input;
    RouxMonitor monitor;     /* is never interrupted, so that Ctrl-C can still commit */
    RouxEventWriter *writer; /* NULL if the table is on leaves, */
    GPtrArray *unsent;       /* to which these blocks are to go */
    int64_t n_sent;          /* events */
    RouxIntake *intake;
    RouxIntakeCounts committed;
    bool has_streamed;
    int64_t n_streamed_lines; /* that are committed, blank and bad ones too */
} Ingest;

static void ingest_clear(Ingest *self)
{
    roux_intake_free(self->intake);
    roux_event_writer_close(self->writer);
    g_clear_pointer(&self->unsent, g_ptr_array_unref);
    roux_event_input_clear(&self->input);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ingest, ingest_clear)

/* As one batch. */
static bool send_blocks(Ingest *self, const GPtrArray *blocks, RouxError **err)
{
    RouxFleet fleet = roux_fleet_of(&self->input.target.settings);
    return roux_fleet_append(&fleet, self->input.target.dir, self->input.target.name,
                             &(RouxEventBatch){.blocks = blocks}, &self->monitor,
                             err) == ROUX_APPEND_ADDED;
}

/* Each block is a batch, so that a large file is spread over the leaves. */
static bool send_unsent(Ingest *self, RouxError **err)
{
    while (self->unsent && self->unsent->len) {
        g_autoptr(GBytes) bytes = g_ptr_array_steal_index(self->unsent, 0);
        g_autoptr(RouxBlock) block = roux_block_open(bytes, err);
        if (!block || !send_blocks(self, &(GPtrArray){(void *[]){bytes}, 1}, err))
            return false;
        self->n_sent += block->n_rows;
    }
    return true;
}

static bool commit(Ingest *self, RouxError **err)
{
    if (!roux_intake_flush(self->intake, err) || !roux_intake_keep_rejects(self->intake, err) ||
        !send_unsent(self, err))
        return false;
    RouxIntakeCounts counts = roux_intake_counts(self->intake);
    g_autoptr(json_t) state = roux_events_state_after_ingest();
    if (self->writer && counts.n_stored > self->committed.n_stored &&
        !roux_event_writer_commit(self->writer, state, err))
        return false;
    self->committed = counts;
    return true;
}

/* `*since_us` is when the oldest bytes came that may not be committed; 0 if there are none. */
static bool commit_if_due(Ingest *self, RouxEventFeed *feed, bool is_idle, int64_t *since_us,
                          RouxError **err)
{
    int64_t now_us = g_get_monotonic_time();
    if (!is_idle && !*since_us)
        *since_us = now_us;
    bool is_due = *since_us && now_us - *since_us >= (is_idle ? IDLE_COMMIT_US : BUSY_COMMIT_US);
    if (!is_due && !*self->cli->interrupted)
        return true;
    *since_us = 0;
    if (!roux_feed_flush(feed, err) || !commit(self, err))
        return false;
    self->n_streamed_lines = roux_feed_position(feed).n_lines;
    return true;
}

static bool read_source(Ingest *self, int fd, const char *name, RouxError **err)
{
    g_autofree char *shown = g_utf8_make_valid(name, -1), *label = g_path_get_basename(shown);
    RouxFeedSource source = {shown, label, .options = self->input.options};
    g_autoptr(RouxEventFeed) feed = roux_feed_new(self->intake, source, &self->monitor, err);
    g_autoptr(RouxInflow) inflow = roux_inflow_new(fd, shown);
    for (int64_t since_us = 0; feed && roux_monitor_check(&self->cli->monitor, err);) {
        const char *bytes = NULL;
        size_t length = 0;
        RouxRead read = roux_inflow_next(inflow, &bytes, &length, err);
        /* Ctrl-C also ends the program that feeds the pipe, perhaps within a line. */
        if (read == ROUX_READ_END && !*self->cli->interrupted)
            return roux_feed_end(feed, true, err);
        if (read == ROUX_READ_FAILED || !roux_feed_push(feed, bytes, length, err) ||
            !send_unsent(self, err) ||
            (fd == STDIN_FILENO && !commit_if_due(self, feed, length == 0, &since_us, err)))
            return false;
    }
    return false;
}

static bool read_argument(Ingest *self, const char *path, RouxError **err)
{
    if (g_str_equal(path, "-")) {
        self->has_streamed = true;
        return read_source(self, STDIN_FILENO, STANDARD_INPUT, err);
    }
    /* As for `roux show`, a path is taken from the current folder or else from the flow's. */
    const char *dir = self->cli->dir;
    bool is_in_flow = dir && !g_path_is_absolute(path) && !g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *found = is_in_flow ? g_build_filename(dir, path, NULL) : g_strdup(path);
    int fd = open(found, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return roux_error_errno(err, "cannot read \"%s\"", path);
    bool was_read = read_source(self, fd, path, err);
    close(fd);
    return was_read;
}

static bool read_arguments(Ingest *self, RouxError **err)
{
    char **paths = self->cli->arguments + 1;
    if (!*paths && isatty(STDIN_FILENO))
        roux_monitor_notice(&self->monitor, "reading events from the terminal; Ctrl-D ends them");
    if (!*paths)
        return read_argument(self, "-", err);
    for (; *paths; paths++)
        if (!read_argument(self, *paths, err))
            return false;
    return true;
}

static bool fail_midway(const Ingest *self, RouxError **err)
{
    g_autofree char *count = roux_count_of(self->n_streamed_lines, "line is", "lines are");
    g_autofree char *sent = roux_count_of(self->n_sent, "event is", "events are");
    if (self->n_sent)
        return roux_error_wrap(err, "only the first %s in \"%s\"", sent, self->input.target.name);
    if (self->committed.n_good == 0)
        return roux_error_wrap(err, "nothing was added to \"%s\"", self->input.target.name);
    return roux_error_wrap(err, "only the first %s in \"%s\"", count, self->input.target.name);
}

static bool open_destination(Ingest *self, RouxError **err)
{
    const RouxEventTarget *target = &self->input.target;
    if (!roux_has_leaves(&target->settings)) {
        self->writer = roux_event_writer_open(target->dir, target->name, &self->monitor, err);
        return self->writer != NULL;
    }
    self->unsent = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autofree char *folder = roux_folder_path(target->dir, target->name, err); /* for rejects */
    return folder && (g_mkdir_with_parents(folder, 0777) == 0 ||
                      roux_error_errno(err, "cannot make %s", folder));
}

static bool ingest(Ingest *self, RouxError **err)
{
    RouxCli *cli = self->cli;
    const RouxEventTarget *target = &self->input.target;
    if (!roux_events_check_writable(&target->settings, err))
        return false;
    self->monitor = (RouxMonitor){.interrupted = cli->interrupted, .say = cli->monitor.say};
    if (!open_destination(self, err))
        return false;
    self->monitor.interrupted = NULL;
    self->intake =
        roux_intake_new(self->writer, target->dir, target->name, self->input.rules, &self->monitor);
    roux_intake_refuse_documents(self->intake);
    roux_intake_divert(self->intake, self->unsent);
    if (!read_arguments(self, err) ||
        !(self->has_streamed || roux_monitor_check(&cli->monitor, err)) || !commit(self, err))
        return fail_midway(self, err);
    /* Input that is merely empty still makes the table. */
    if (self->committed.n_stored + self->committed.n_bad == 0 &&
        !(self->writer ? roux_event_writer_commit(self->writer, NULL, err)
                       : send_blocks(self, self->unsent, err)))
        return false;
    roux_intake_sum_up(self->intake, "--time ");
    roux_event_input_print(&self->input, self->committed, roux_intake_rejects_path(self->intake));
    if (self->committed.n_good > 0 || self->committed.n_bad == 0)
        return true;
    roux_error_set(err, ROUX_ERROR_DATA, "no line was good");
    return roux_error_hint(err, "Check --time and --format. In JSON lines each line is one whole "
                                "object and ends in LF, with no array around them.");
}

static int run(RouxCli *cli)
{
    g_auto(Ingest) self = {.cli = cli};
    if (!roux_event_input_parse(cli, &self.input))
        return ROUX_EXIT_USAGE;
    return ingest(&self, &cli->error) ? ROUX_EXIT_DONE : roux_cli_failure(cli);
}

const RouxCommand roux_events_ingest_command = {
    .name = "events ingest",
    .usage = "TABLE [FILE...]",
    .summary = "Add JSON lines or CSV to an event table",
    .details = "Files are added all together or not at all. Standard input, which is the default,\n"
               "is added as it comes.\n\n"
               "Examples:\n"
               "  roux events ingest requests access.jsonl.gz\n"
               "  roux events ingest requests export.csv --time ts -c events:store\n"
               "  tail -F app.log | roux events ingest requests --sample 10",
    .min_arguments = 1,
    .max_arguments = G_MAXINT,
    .run = run,
};
