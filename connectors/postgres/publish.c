#include "connectors/postgres/publish.h"

#include "base/monitor.h"
#include "connectors/postgres/amend.h"
#include "connectors/postgres/copy.h"
#include "connectors/postgres/ledger.h"
#include "connectors/postgres/refill.h"
#include "connectors/postgres/swap.h"

enum {
    /* New readers queue behind a swap that waits for an old one, so it gives up soon; later tries
     * wait longer, but never for long enough to be taken for a deadlock. */
    FIRST_LOCK_WAIT_MS = 40,
    LONGEST_LOCK_WAIT_MS = 320,
    LOCK_TRIES_BEFORE_REFILL = 3,
    LOCK_TRIES_BEFORE_NOTICE = 5,
    LONGEST_SNAPSHOT_WAIT_MS = 2000,
    MAX_SURPRISES = 3,
};

/* The first locks keep no reader waiting. They outwait deadlock_timeout, at which autovacuum
 * gives way. */
#define BEGIN_PUBLISHING "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = 1500;"

typedef enum {
    SWAP,     /* rename the stage over the target */
    REFILL,   /* replace the table's rows */
    REDEFINE, /* replace the view's query */
    WAIT,     /* for old snapshots to end, and look again */
    FREEZE,   /* make the stage visible to old snapshots, and look again */
} Way;

typedef struct {
    RouxPgOutput *output;
    const RouxLedgerRow *row;
    RouxPgTarget target;
    Way way;
} Item;

typedef struct {
    RouxPg *pg;
    Item *items;
    size_t n_items;
    int64_t started_us;
    int lock_timeouts, surprises;
} Publication;

typedef enum { PUBLISHED, TRY_AGAIN, FAILED } Outcome;

/* Choosing a way */

static bool refuse_to_lose(const Item *item, RouxError **err)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < item->target.attached->len; i++)
        g_string_append_printf(list, i ? "; %s" : "%s", (char *)item->target.attached->pdata[i]);
    const char *name = item->output->name;
    if (item->target.kind == item->output->staged.kind)
        roux_error_set(err, ROUX_ERROR_REFUSED,
                       "cannot change the columns of \"%s\" without losing %s", name, list->str);
    else
        roux_error_set(err, ROUX_ERROR_REFUSED, "cannot turn \"%s\" into a %s without losing %s",
                       name, item->target.kind == ROUX_PG_VIEW ? "table" : "view", list->str);
    return roux_error_hint(err, "Remove what is named, build again, and then put it back.");
}

static bool check_target(const Item *item, bool can_keep_target, RouxError **err)
{
    const RouxPgTarget *target = &item->target;
    const char *name = item->output->name;
    if (target->kind && target->kind != ROUX_PG_TABLE && target->kind != ROUX_PG_VIEW) {
        roux_error_set(err, ROUX_ERROR_REFUSED,
                       "\"%s\" is no longer the plain table or view that Roux made", name);
        return roux_error_hint(err, "Rename or drop it, and build again.");
    }
    if (target->read_by_stage)
        return roux_error_set(err, ROUX_ERROR_SQL, "the view \"%s\" cannot read itself", name);
    if (target->attached->len && !can_keep_target)
        return refuse_to_lose(item, err);
    if (target->cascade) {
        roux_error_set(err, ROUX_ERROR_REFUSED,
                       "cannot replace the rows of \"%s\": deleting them would set off %s", name,
                       target->cascade);
        return roux_error_hint(err, "Make that foreign key ON DELETE NO ACTION, or drop it.");
    }
    return true;
}

/* To wait longer than the rows took to write would cost more than writing them again. */
static bool is_worth_waiting(const Publication *publication, const RouxPgStaged *staged)
{
    return g_get_monotonic_time() - publication->started_us <
           MIN(staged->took_us, LONGEST_SNAPSHOT_WAIT_MS * G_TIME_SPAN_MILLISECOND);
}

static bool choose_way(const Publication *publication, Item *item, RouxError **err)
{
    const RouxPgTarget *target = &item->target;
    const RouxPgStaged *staged = &item->output->staged;
    bool can_keep_target = target->kind == staged->kind && target->same_columns;
    if (!check_target(item, can_keep_target, err))
        return false;

    bool swap_is_blocked =
        target->attached->len || publication->lock_timeouts >= LOCK_TRIES_BEFORE_REFILL;
    if (can_keep_target && target->kind == ROUX_PG_VIEW)
        item->way = REDEFINE;
    else if (can_keep_target && swap_is_blocked)
        item->way = REFILL;
    else if (!target->old_snapshots)
        item->way = SWAP;
    else if (is_worth_waiting(publication, staged))
        item->way = WAIT;
    else
        item->way = can_keep_target ? REFILL : FREEZE;
    return true;
}

/* One attempt */

/* Sorts a failure into those that another attempt may get past, and the rest. */
static Outcome judge_failure(Publication *publication)
{
    RouxPg *pg = publication->pg;
    if (roux_pg_failed_with(pg, "55P03") || roux_pg_failed_with(pg, "40P01")) {
        if (++publication->lock_timeouts == LOCK_TRIES_BEFORE_NOTICE)
            roux_monitor_notice(pg->base.monitor, "waiting for other sessions to let go of \"%s\"",
                                publication->items[0].output->name);
        return TRY_AGAIN;
    }
    /* Someone made, dropped or changed something since we looked. */
    bool is_surprise = roux_pg_failed_with(pg, "2BP01") || roux_pg_failed_with(pg, "42P01") ||
                       roux_pg_failed_with(pg, "42809");
    if (!is_surprise || ++publication->surprises > MAX_SURPRISES)
        return FAILED;
    for (size_t i = 0; i < publication->n_items; i++)
        publication->items[i].output->target_kind = ROUX_PG_NOTHING;
    return TRY_AGAIN;
}

/* The engine vouched for what the lock found, and for nothing that has taken its place since. */
static bool check_same_target(const Item *item, RouxError **err)
{
    const RouxPgOutput *output = item->output;
    if (!item->target.oid || output->was_published ||
        g_strcmp0(item->target.oid, output->target_oid) == 0)
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED, "someone else made \"%s\" during the build",
                   output->name);
    return roux_error_hint(err, "Rename or drop it, or give the output another name.");
}

static bool freeze_stage(RouxPg *pg, RouxPgOutput *output, RouxError **err)
{
    roux_pg_roll_back(pg);
    output->staged.frozen = roux_pg_run(pg, ROUX_PG_BEGIN_SCRATCH, err) &&
                            roux_pg_freeze(pg, output->stage_sql, err) &&
                            roux_pg_run(pg, "COMMIT", err);
    return output->staged.frozen;
}

static bool append_item(RouxPg *pg, GString *sql, const Item *item, RouxError **err)
{
    if (item->way == SWAP)
        return roux_pg_swap(pg, sql, item->output, &item->target, err);
    if (item->way == REDEFINE)
        return roux_pg_append_redefinition(pg, sql, item->output, err);
    roux_pg_append_refill_end(sql, item->output, &item->target);
    return true;
}

static bool replace_targets(const Publication *publication, RouxError **err)
{
    RouxPg *pg = publication->pg;
    const Item *end = publication->items + publication->n_items;
    /* The slow part comes before any lock that readers wait for. */
    for (const Item *item = publication->items; item < end; item++) {
        if (item->way == REFILL && !roux_pg_refill(pg, item->output, &item->target, err))
            return false;
    }
    g_autoptr(GString) sql = g_string_new(NULL);
    int wait_ms = FIRST_LOCK_WAIT_MS << MIN(publication->lock_timeouts, 8);
    g_string_printf(sql, "SET LOCAL lock_timeout = %d;", MIN(wait_ms, LONGEST_LOCK_WAIT_MS));
    for (const Item *item = publication->items; item < end; item++) {
        if (!append_item(pg, sql, item, err))
            return false;
    }
    for (const Item *item = publication->items; item < end; item++)
        roux_pg_append_ledger_write(sql, item->output->schema, item->output->name, item->row);
    g_string_append(sql, "COMMIT");
    return roux_pg_run(pg, sql->str, err);
}

static Outcome attempt(Publication *publication, RouxError **err)
{
    RouxPg *pg = publication->pg;
    for (size_t i = 0; i < publication->n_items; i++) {
        Item *item = &publication->items[i];
        roux_pg_target_clear(&item->target);
        if (!roux_pg_target_find(pg, i ? "" : BEGIN_PUBLISHING, item->output, &item->target, err))
            return judge_failure(publication);
        if (!check_same_target(item, err))
            return FAILED;
        if (item->target.kind != item->output->target_kind) {
            item->output->target_kind = item->target.kind; /* to lock it as what it is */
            return TRY_AGAIN;
        }
        if (!choose_way(publication, item, err))
            return FAILED;
        if (item->way == FREEZE && !freeze_stage(pg, item->output, err))
            return FAILED;
        if (item->way == WAIT || item->way == FREEZE)
            return TRY_AGAIN;
    }
    return replace_targets(publication, err) ? PUBLISHED : judge_failure(publication);
}

static bool attempt_until_done(Publication *publication, RouxError **err)
{
    for (int tries = 0;; tries++) {
        g_autoptr(RouxError) error = NULL;
        Outcome outcome = attempt(publication, &error);
        if (outcome == PUBLISHED)
            return true;
        roux_pg_roll_back(publication->pg);
        if (outcome == FAILED)
            return roux_error_take(err, g_steal_pointer(&error));
        /* After a time-out, the readers that queued behind us get a full pause to themselves. */
        int pause = tries + 2 * publication->lock_timeouts;
        if (!roux_monitor_pause(publication->pg->base.monitor, pause, err))
            return false;
    }
}

bool roux_pg_publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows, size_t n,
                     RouxError **err)
{
    RouxPg *pg = (RouxPg *)conn;
    if (!roux_pg_commit_amendments(pg, places, rows, n, err) ||
        !roux_pg_check_no_transaction(pg, err))
        return false;
    g_autofree Item *items = g_new0(Item, n);
    size_t n_items = 0;
    for (size_t i = 0; i < n; i++) {
        RouxPgOutput *output = roux_pg_output(pg, &places[i]);
        g_assert(output->staged.kind || output->is_amended);
        if (output->staged.kind)
            items[n_items++] = (Item){.output = output, .row = &rows[i]};
    }
    if (n_items == 0)
        return true;
    Publication publication = {pg, items, n_items, .started_us = g_get_monotonic_time()};
    bool published = attempt_until_done(&publication, err);

    bool replaced_view = false;
    for (size_t i = 0; i < n_items; i++) {
        RouxPgOutput *output = items[i].output;
        if (published) {
            replaced_view |= output->target_kind == ROUX_PG_VIEW;
            output->target_kind = output->staged.kind;
            output->was_published = true;
            roux_pg_staged_clear(&output->staged);
        }
        roux_pg_target_clear(&items[i].target);
    }
    if (replaced_view)
        roux_pg_sweep(pg); /* it may have been the last to read a retired table */
    return published;
}
