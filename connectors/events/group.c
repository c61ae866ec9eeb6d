#include "connectors/events/group.h"

#include "base/monitor.h"
#include "connectors/events/ledger.h"
#include "eventstore/intake/rejects.h"
#include "eventstore/store/keys.h"
#include "eventstore/store/writer.h"

struct RouxGroupWriter {
    char *dir, *table;
    RouxMonitor monitor;
    RouxEventWriter *writer; /* NULL while the table is not held */
    RouxBatchKeys *keys;     /* NULL then too, and until a batch has a key */
    RouxEventRejects rejects;
};

RouxGroupWriter *roux_group_writer_new(const char *dir, const char *table)
{
    RouxGroupWriter *self = g_new(RouxGroupWriter, 1);
    *self = (RouxGroupWriter){.dir = g_strdup(dir), .table = g_strdup(table)};
    return self;
}

/* Drops whatever is staged. */
static void close_table(RouxGroupWriter *self)
{
    roux_event_rejects_clear(&self->rejects);
    g_clear_pointer(&self->keys, roux_batch_keys_close);
    g_clear_pointer(&self->writer, roux_event_writer_close);
}

void roux_group_writer_free(RouxGroupWriter *self)
{
    if (!self)
        return;
    close_table(self);
    g_free(self->dir);
    g_free(self->table);
    g_free(self);
}

void roux_group_writer_let_go(RouxGroupWriter *self, bool only_if_wanted)
{
    if (self->writer && (!only_if_wanted || roux_event_writer_is_wanted(self->writer)))
        close_table(self);
}

static bool open_table(RouxGroupWriter *self, RouxError **err)
{
    if (self->writer)
        return true;
    roux_monitor_start_timeout(&self->monitor, ROUX_APPEND_WAIT_SECONDS);
    self->writer = roux_event_writer_open(self->dir, self->table, &self->monitor, err);
    self->monitor.deadline_us = 0;
    if (self->writer)
        self->rejects.path = roux_event_rejects_path(self->dir, self->table);
    return self->writer != NULL;
}

static RouxAppended stage(RouxGroupWriter *self, const RouxEventBatch *batch, RouxError **err)
{
    if (batch->key && !self->keys && !(self->keys = roux_batch_keys_open(self->writer, err)))
        return ROUX_APPEND_FAILED;
    uint64_t digest = 0;
    if (batch->key && roux_batch_keys_find(self->keys, batch->key, &digest))
        return digest == batch->digest ? ROUX_APPEND_REPEATED : ROUX_APPEND_KEY_TAKEN;
    if (!batch->blocks)
        return ROUX_APPEND_ADDED;
    for (size_t i = 0; i < batch->blocks->len; i++)
        if (!roux_event_writer_add(self->writer, batch->blocks->pdata[i], err))
            return ROUX_APPEND_FAILED;
    if (batch->rejects &&
        !roux_event_rejects_stage(&self->rejects, batch->rejects->str, batch->rejects->len, err))
        return ROUX_APPEND_FAILED;
    if (batch->key)
        roux_batch_keys_add(self->keys, batch->key, batch->digest);
    return ROUX_APPEND_ADDED;
}

/* Of the members that have no error yet. False if one more has now, and may be staged in part. */
static bool stage_all(RouxGroupWriter *self, const GPtrArray *group, bool *has_rows)
{
    *has_rows = false;
    for (size_t i = 0; i < group->len; i++) {
        RouxGroupMember *member = group->pdata[i];
        if (member->error)
            continue;
        member->outcome = stage(self, member->batch, &member->error);
        if (member->error)
            return false;
        *has_rows |= member->outcome == ROUX_APPEND_ADDED && member->batch->blocks &&
                     member->batch->blocks->len;
    }
    return true;
}

static bool write_group(RouxGroupWriter *self, const GPtrArray *group, RouxError **err)
{
    bool has_rows = false;
    while (open_table(self, err) && !stage_all(self, group, &has_rows))
        close_table(self);
    g_autoptr(json_t) state = has_rows ? roux_events_state_after_ingest() : json_object();
    return self->writer && roux_event_rejects_keep(&self->rejects, err) &&
           (!self->keys || roux_batch_keys_save(self->keys, state, err)) &&
           roux_event_writer_commit(self->writer, state, err);
}

/* `failure` is the group's, and may be NULL. */
static void explain(const RouxGroupWriter *self, RouxGroupMember *member, const RouxError *failure)
{
    RouxError **err = &member->error;
    if (failure && failure->code == ROUX_ERROR_TIMEOUT) {
        member->outcome = ROUX_APPEND_BUSY;
        roux_error_set(err, ROUX_ERROR_TIMEOUT,
                       "another writer has held event table \"%s\" for %ds", self->table,
                       ROUX_APPEND_WAIT_SECONDS);
        roux_error_hint(err, "Nothing was added. Send the batch again.");
    } else if (failure) {
        member->outcome = ROUX_APPEND_FAILED;
        *err = roux_error_copy(failure);
    } else if (member->outcome == ROUX_APPEND_KEY_TAKEN) {
        roux_error_set(err, ROUX_ERROR_USAGE, "the idempotency key was used for other events");
        roux_error_hint(err, "Give each batch a key of its own.");
    }
}

void roux_group_writer_commit(RouxGroupWriter *self, const GPtrArray *group)
{
    g_autoptr(RouxError) failure = NULL;
    if (group->len && !write_group(self, group, &failure))
        close_table(self);
    for (size_t i = 0; i < group->len; i++)
        if (!((RouxGroupMember *)group->pdata[i])->error)
            explain(self, group->pdata[i], failure);
}
