/* Only the leaf that has a batch knows its key. So for a batch with a key, the two leaves follow
 * from the key, and both must answer; a batch without one takes any two that do. */
#include "connectors/leaves/send.h"

#include <xxhash.h>

#include "base/hash.h"
#include "base/monitor.h"
#include "connectors/leaves/holders.h"
#include "eventstore/query/wire.h"

enum {
    N_CHOICES = 2,
    GLANCE_MS = 1000,    /* for a leaf whose place another can take */
    PATIENCE_MS = 30000, /* for one that may have the batch */
};

typedef struct {
    const char *url;
    uint64_t rank;
} Candidate;

typedef struct {
    const RouxFleet *fleet;
    const char *dir, *table;
    RouxMonitor *monitor;
    bool has_key; /* of the caller's, who may send it again */
    json_t *head;
    GString *bytes;
    Candidate *candidates;
    size_t n_tried;
} Sending;

static int compare_ranks(const void *a, const void *b)
{
    uint64_t left = ((const Candidate *)a)->rank, right = ((const Candidate *)b)->rank;
    return (left > right) - (left < right);
}

/* Most keys keep their first two when a leaf is added or taken away. */
static Candidate *rank_leaves(const RouxFleet *fleet, const char *key)
{
    Candidate *candidates = g_new(Candidate, fleet->n_leaves);
    for (size_t i = 0; i < fleet->n_leaves; i++) {
        const char *url = roux_fleet_url(fleet, i);
        g_autofree char *both = g_strconcat(key, url, NULL);
        candidates[i] = (Candidate){url, XXH3_64bits(both, strlen(both))};
    }
    qsort(candidates, fleet->n_leaves, sizeof *candidates, compare_ranks);
    return candidates;
}

static int64_t room_of(const RouxLeafCall *offer)
{
    return roux_leaf_count(offer->answer.head, "room");
}

static bool has_room(const Sending *self, const RouxLeafCall *offer)
{
    return room_of(offer) >= (int64_t)self->bytes->len;
}

static const char *fail_for_room(const char *which, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_IO, "%s has room for the batch", which);
    roux_error_hint(err, "Add a leaf, raise --max-size, or keep less with \"retain\".");
    return NULL;
}

static const char *choose_any(Sending *self, RouxError **err)
{
    const RouxFleet *fleet = self->fleet;
    g_autoptr(RouxLeafCalls) calls = roux_leaf_calls_new(fleet->token, self->monitor);
    g_autoptr(json_t) head = json_object();
    const RouxLeafCall *best = NULL, *absent = NULL;
    for (size_t n_fit = 0, n_asked = 0; n_fit < N_CHOICES;) {
        for (; n_asked + n_fit < N_CHOICES && self->n_tried < fleet->n_leaves; n_asked++) {
            bool is_last_hope = !best && self->n_tried + N_CHOICES >= fleet->n_leaves;
            int64_t timeout_ms = MIN(fleet->deadline_ms, is_last_hope ? INT64_MAX : GLANCE_MS);
            roux_leaf_calls_start(calls, self->candidates[self->n_tried++].url,
                                  (RouxLeafRequest){"offer", head, NULL, timeout_ms});
        }
        const RouxLeafCall *offer;
        RouxRead read = roux_leaf_calls_next(calls, &offer, err);
        if (read == ROUX_READ_FAILED)
            return NULL;
        if (read == ROUX_READ_END)
            break;
        n_asked--;
        absent = offer->error ? offer : absent;
        if (!offer->error && has_room(self, offer)) {
            best = !best || room_of(offer) > room_of(best) ? offer : best;
            n_fit++;
        }
    }
    if (best || !absent)
        return best ? best->url : fail_for_room("no leaf", err);
    roux_leaf_call_check(absent, err);
    roux_error_wrap(err, "no leaf can take the batch");
    return NULL;
}

/* Two senders of one key may see the room differently, so the key's first leaf has the last word.
 */
static const char *claim(Sending *self, const char *url, RouxError **err)
{
    g_autoptr(RouxLeafCalls) calls = roux_leaf_calls_new(self->fleet->token, self->monitor);
    g_autoptr(json_t) head =
        json_pack("{sO ss}", "key", json_object_get(self->head, "key"), "leaf", url);
    const RouxLeafCall *call =
        roux_leaf_calls_start(calls, self->candidates->url,
                              (RouxLeafRequest){"claim", head, NULL, self->fleet->deadline_ms});
    if (!roux_leaf_calls_wait(calls, err) || !roux_leaf_call_check(call, err))
        return NULL;
    for (size_t i = 0; i < self->fleet->n_leaves; i++)
        if (g_str_equal(self->candidates[i].url, roux_options_text(call->answer.head, "leaf", "")))
            return self->candidates[i].url;
    return url;
}

static const char *choose_by_key(Sending *self, RouxError **err)
{
    size_t n = MIN(self->fleet->n_leaves, N_CHOICES);
    g_autoptr(RouxLeafCalls) calls = roux_leaf_calls_new(self->fleet->token, self->monitor);
    RouxLeafRequest request = {"offer", self->head, NULL, self->fleet->deadline_ms};
    for (size_t i = 0; i < n; i++)
        roux_leaf_calls_start(calls, self->candidates[i].url, request);
    if (!roux_leaf_calls_wait(calls, err))
        return NULL;
    const RouxLeafCall *first = roux_leaf_calls_at(calls, 0);
    const RouxLeafCall *last = roux_leaf_calls_at(calls, n - 1);
    for (size_t i = 0; i < n; i++)
        if (roux_options_boolean(roux_leaf_calls_at(calls, i)->answer.head, "has_key", false))
            return self->candidates[i].url;
    if (!roux_leaf_call_check(first, err) || !roux_leaf_call_check(last, err)) {
        roux_error_wrap(err, "a leaf that may have the batch cannot be asked, so try again");
        return NULL;
    }
    const RouxLeafCall *best = room_of(last) > room_of(first) ? last : first;
    return has_room(self, best) ? claim(self, best->url, err)
                                : fail_for_room("neither of this key's leaves", err);
}

static RouxAppended outcome_of(const RouxLeafCall *call, RouxError **err)
{
    const json_t *refusal = json_object_get(call->answer.head, "refusal");
    int64_t outcome = roux_leaf_count(call->answer.head, "outcome");
    if (outcome == ROUX_APPEND_ADDED || outcome == ROUX_APPEND_REPEATED)
        return (RouxAppended)outcome;
    if (roux_leaf_call_check(call, err))
        roux_leaf_error_read(refusal, err);
    return outcome <= ROUX_APPEND_BUSY ? (RouxAppended)outcome : ROUX_APPEND_FAILED;
}

/* Once the leaf may have the batch, it can go to no other. `*is_unreached` if it still can. */
static RouxAppended deliver(Sending *self, const char *url, bool *is_unreached, RouxError **err)
{
    int64_t until_us = g_get_monotonic_time() + PATIENCE_MS * INT64_C(1000);
    RouxLeafRequest request = {"append", self->head, self->bytes, PATIENCE_MS};
    for (int attempt = 0;; attempt++) {
        g_autoptr(RouxLeafCalls) calls = roux_leaf_calls_new(self->fleet->token, self->monitor);
        const RouxLeafCall *call = roux_leaf_calls_start(calls, url, request);
        if (!roux_leaf_calls_wait(calls, err))
            return ROUX_APPEND_FAILED;
        if (call->answer.head) {
            RouxAppended outcome = outcome_of(call, err);
            if (outcome == ROUX_APPEND_ADDED || outcome == ROUX_APPEND_REPEATED)
                roux_holders_note_batch(self->dir, self->table, call);
            if (outcome == ROUX_APPEND_REPEATED && !self->has_key)
                return ROUX_APPEND_ADDED;
            /* A leaf that is busy now has not said what became of the first attempt. */
            bool is_unsure = outcome == ROUX_APPEND_BUSY && attempt > 0 && !self->has_key;
            return is_unsure ? ROUX_APPEND_FAILED : outcome;
        }
        *is_unreached = attempt == 0 && !call->is_in_doubt;
        if (*is_unreached || g_get_monotonic_time() >= until_us) {
            roux_leaf_call_check(call, err);
            if (!*is_unreached)
                roux_error_wrap(err, "the batch may or may not have been added");
            return *is_unreached || self->has_key ? ROUX_APPEND_BUSY : ROUX_APPEND_FAILED;
        }
        if (!roux_monitor_pause(self->monitor, attempt, err))
            return ROUX_APPEND_FAILED;
    }
}

static RouxAppended choose_and_deliver(Sending *self, RouxError **err)
{
    for (size_t n_left = self->fleet->n_leaves;; n_left--) {
        g_autoptr(RouxError) error = NULL;
        self->n_tried = 0;
        const char *url = (self->has_key ? choose_by_key : choose_any)(self, &error);
        bool is_unreached = false;
        RouxAppended outcome = url ? deliver(self, url, &is_unreached, &error)
                               : roux_error_root(error)->is_transient ? ROUX_APPEND_BUSY
                                                                      : ROUX_APPEND_FAILED;
        if (is_unreached && n_left > 1)
            continue;
        if (error)
            roux_error_take(err, g_steal_pointer(&error));
        return outcome;
    }
}

RouxAppended roux_fleet_append(const RouxFleet *fleet, const char *dir, const char *table,
                               const RouxEventBatch *batch, RouxMonitor *monitor, RouxError **err)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    roux_wire_put_bytes(bytes, batch->rejects ? batch->rejects->str : "",
                        batch->rejects ? batch->rejects->len : 0);
    for (size_t i = 0; i < batch->blocks->len; i++)
        roux_wire_put_bytes(bytes, g_bytes_get_data(batch->blocks->pdata[i], NULL),
                            g_bytes_get_size(batch->blocks->pdata[i]));
    if (bytes->len >= (size_t)(ROUX_MAX_LEAF_REQUEST_MB - 1) << 20) {
        roux_error_set(err, ROUX_ERROR_LIMIT, "the batch is past a leaf's limit of %d MB",
                       ROUX_MAX_LEAF_REQUEST_MB);
        return ROUX_APPEND_FAILED;
    }
    g_autofree char *key =
        batch->key ? roux_hash(batch->key, strlen(batch->key)) : g_uuid_string_random();
    g_autoptr(json_t) head = json_pack("{so ss sI}", "table", roux_leaf_text(table), "key", key,
                                       "digest", (json_int_t)batch->digest);
    g_autofree Candidate *candidates = rank_leaves(fleet, key);
    Sending self = {fleet, dir, table, monitor, batch->key != NULL, head, bytes, candidates, 0};
    return choose_and_deliver(&self, err);
}
