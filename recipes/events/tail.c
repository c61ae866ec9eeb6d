#include "recipes/events/tail.h"

#include <poll.h>

#include "base/monitor.h"
#include "connectors/events/ledger.h"
#include "recipes/events/mark.h"

#define STATE_MEMBER "tail"

enum {
    LOOK_MS = 250,
    WAITING_LOOK_US = 10 * G_USEC_PER_SEC, /* time alone may finish a line that waits */
    MAX_NOTICES = 1000,
};

typedef struct {
    const RouxTail *tail;
    RouxMonitor monitor, *listener;
    GHashTable *said; /* so that what stays amiss is not news at every turn */
    json_t *memo;     /* of its own files, as last committed; NULL before its first turn */
    int64_t turn_us;  /* of the last, on the monotonic clock */
    RouxIntakeCounts *counts;
} Tailer;

static void say_once(void *data, RouxSay kind, const char *text)
{
    Tailer *self = data;
    if (g_hash_table_size(self->said) == MAX_NOTICES)
        g_hash_table_remove_all(self->said);
    if (g_hash_table_add(self->said, g_strdup(text)) && self->listener->say)
        self->listener->say(self->listener->data, kind, text);
}

/* Another tail's file must keep its mark as it is, or a rotation would hide lines from that tail.
 */
static void part_marks(RouxLogs logs, const json_t *kept, json_t *own, json_t *others)
{
    g_autoptr(GPtrArray) marks = roux_marks_from_json(kept);
    for (guint i = 0; i < marks->len; i++) {
        const RouxMark *mark = marks->pdata[i];
        bool is_own = roux_logs_cover(logs, mark->origin) || roux_logs_cover(logs, mark->name);
        json_array_append_new(is_own ? own : others, roux_mark_to_json(mark));
    }
}

static bool commit(Tailer *self, RouxEventWriter *writer, RouxIntake *intake, json_t *marks,
                   RouxError **err)
{
    RouxIntakeCounts counts = roux_intake_counts(intake);
    g_autoptr(json_t) state = counts.n_stored ? roux_events_state_after_ingest() : json_object();
    json_object_set(state, STATE_MEMBER, marks);
    if (!roux_intake_keep_rejects(intake, err) || !roux_event_writer_commit(writer, state, err))
        return false;
    if ((counts.n_bad && !self->counts->n_bad) || (counts.n_good && !self->counts->n_good))
        roux_intake_sum_up(intake, "--time ");
    self->counts->n_good += counts.n_good;
    self->counts->n_stored += counts.n_stored;
    self->counts->n_bad += counts.n_bad;
    return true;
}

/* The marks are read afresh under the lock, so two tails of one file take each line once. */
static bool take_turn(Tailer *self, RouxError **err)
{
    const RouxTail *tail = self->tail;
    g_autoptr(RouxEventWriter) writer =
        roux_event_writer_open(tail->dir, tail->table, &self->monitor, err);
    g_autoptr(RouxEventTable) table = writer ? roux_event_writer_table(writer, err) : NULL;
    if (!table)
        return false;
    const json_t *kept = json_object_get(table->state, STATE_MEMBER);
    g_autoptr(json_t) before = json_array(), marks = json_array();
    part_marks(tail->logs, kept, before, marks);
    g_autoptr(json_t) memo = json_pack("{sO}", "files", before);
    g_autoptr(RouxIntake) intake =
        roux_intake_new(writer, tail->dir, tail->table, tail->rules, &self->monitor);
    if (!roux_take_from_logs(tail->logs, memo, intake, &self->monitor, err) ||
        !roux_intake_flush(intake, err))
        return false;
    json_t *after = json_object_get(memo, "files");
    json_array_extend(marks, after);
    if (!(kept && json_equal(before, after)) && !commit(self, writer, intake, marks, err))
        return false;
    json_decref(self->memo);
    self->memo = g_steal_pointer(&memo);
    self->turn_us = g_get_monotonic_time();
    return true;
}

static bool look(Tailer *self, RouxError **err)
{
    RouxLogNews news = ROUX_LOGS_CHANGED;
    if (self->memo && !roux_logs_find_news(self->tail->logs, self->memo, &news, err))
        return false;
    bool is_due =
        news == ROUX_LOGS_CHANGED || news == ROUX_LOGS_COPIED ||
        (news == ROUX_LOGS_WAITING && g_get_monotonic_time() - self->turn_us >= WAITING_LOOK_US);
    return !is_due || take_turn(self, err);
}

/* A turn that a rotation came into has committed nothing, and the next sorts it out. */
static bool is_passing(RouxError *error)
{
    return roux_error_root(error)->is_transient || error->code == ROUX_ERROR_NOT_FOUND ||
           error->code == ROUX_ERROR_CANCELLED;
}

bool roux_tail_run(const RouxTail *tail, RouxMonitor *monitor, RouxIntakeCounts *counts,
                   RouxError **err)
{
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Tailer self = {
        tail, {.parent = monitor, .say = say_once, .data = &self}, monitor, said, .counts = counts};
    RouxError *error = NULL;
    while (!roux_monitor_must_stop(monitor) && (look(&self, &error) || is_passing(error))) {
        g_clear_pointer(&error, roux_error_free);
        poll(NULL, 0, LOOK_MS); /* unlike g_usleep, it ends at a signal */
    }
    json_decref(self.memo);
    return !error || roux_error_take(err, error);
}
