#include "connectors/odbc/publish.h"

#include "base/hash.h"
#include "connectors/odbc/ledger.h"
#include "connectors/odbc/load.h"
#include "connectors/odbc/target.h"

/* Indexes */

/* An index's name tells its columns. The rest is random, as two tables' indexes must differ. */
static char *index_stem(const char *columns_sql)
{
    g_autofree char *hash = roux_hash(columns_sql, strlen(columns_sql));
    return g_strdup_printf(ROUX_ODBC_INDEX_PREFIX "%.12s_", hash);
}

static gboolean has_stem(const void *name, const void *stem)
{
    return g_str_has_prefix(name, stem);
}

/* Makes the stage's indexes on a table, and takes from `existing` (or NULL) those that it has. */
static bool make_indexes(RouxOdbc *self, const RouxOdbcStage *stage, const char *table_sql,
                         GPtrArray *existing, RouxError **err)
{
    for (size_t i = 0; i < stage->indexes->len; i++) {
        const char *columns = stage->indexes->pdata[i];
        g_autofree char *stem = index_stem(columns);
        g_autofree char *name = g_strdup_printf("%s%08x", stem, g_random_int());
        guint found = 0;
        if (existing && g_ptr_array_find_with_equal_func(existing, stem, has_stem, &found))
            g_ptr_array_remove_index(existing, found);
        else if (!roux_odbc_run_take(
                     self,
                     roux_odbc_format(self, "CREATE INDEX %I ON %s (%s)", name, table_sql, columns),
                     err))
            return false;
    }
    return true;
}

static bool drop_index(RouxOdbc *self, const RouxOdbcOutput *output, const char *name,
                       RouxError **err)
{
    g_autofree char *qualified = roux_odbc_format(self, "%T", output->schema, name);
    g_autofree char *bare = roux_odbc_format(self, "%I", name);
    const char *form = self->vendor->drop_index ? self->vendor->drop_index : "DROP INDEX $1";
    return roux_odbc_run_take(self, roux_odbc_expand(form, qualified, bare, output->target_sql),
                              err);
}

/* The slow part of publishing, which no reader notices. */
static bool prepare_indexes(RouxOdbc *self, const RouxOdbcTarget *target, RouxError **err)
{
    const RouxOdbcOutput *output = target->output;
    if (!target->refills)
        return !self->vendor->rename ||
               make_indexes(self, &output->stage, output->stage.sql, NULL, err);
    bool done = make_indexes(self, &output->stage, output->target_sql, target->own_indexes, err);
    for (size_t i = 0; done && i < target->own_indexes->len; i++)
        done = drop_index(self, output, target->own_indexes->pdata[i], err);
    return done;
}

/* Replacing one table */

static bool copy_rows(RouxOdbc *self, const RouxOdbcOutput *output, RouxError **err)
{
    return roux_odbc_run_take(
        self,
        g_strjoin(" ", "INSERT INTO", output->target_sql, "SELECT * FROM", output->stage.sql, NULL),
        err);
}

static bool refill(RouxOdbc *self, const RouxOdbcOutput *output, RouxError **err)
{
    return roux_odbc_run_take(self, g_strconcat("DELETE FROM ", output->target_sql, NULL), err) &&
           copy_rows(self, output, err);
}

static bool rename_table(RouxOdbc *self, const char *from_sql, const char *schema, const char *to,
                         RouxError **err)
{
    g_autofree char *qualified = roux_odbc_format(self, "%T", schema, to);
    g_autofree char *bare = roux_odbc_format(self, "%I", to);
    return roux_odbc_run_take(
        self, roux_odbc_expand(self->vendor->rename, from_sql, qualified, bare), err);
}

/* Whether the stage itself becomes the output. */
static bool moves_stage(const RouxOdbc *self, const RouxOdbcTarget *target)
{
    if (target->exists && self->vendor->swap)
        return !target->refills;
    return !target->refills && self->vendor->rename && !target->output->stage.view_query;
}

/* Nothing stands at the output's place. */
static bool put_in_place(RouxOdbc *self, const RouxOdbcTarget *target, RouxError **err)
{
    const RouxOdbcOutput *output = target->output;
    const RouxOdbcStage *stage = &output->stage;
    if (moves_stage(self, target))
        return rename_table(self, stage->sql, output->schema, output->name, err);
    if (stage->view_query)
        return roux_odbc_run_take(
            self, g_strjoin(" ", "CREATE VIEW", output->target_sql, "AS", stage->view_query, NULL),
            err);
    return roux_odbc_create_table(self, output->target_sql, stage->columns, err) &&
           copy_rows(self, output, err) && make_indexes(self, stage, output->target_sql, NULL, err);
}

static bool replace(RouxOdbc *self, const RouxOdbcTarget *target, RouxError **err)
{
    const RouxOdbcVendor *vendor = self->vendor;
    const RouxOdbcOutput *output = target->output;
    if (!target->exists)
        return put_in_place(self, target, err);
    if (!vendor->swap && !vendor->views_follow_renames)
        return roux_odbc_run_take(
                   self, roux_odbc_drop_statement(output->target_sql, target->is_view), err) &&
               put_in_place(self, target, err);

    g_autofree char *old = roux_odbc_work_name(output);
    g_autofree char *old_sql = roux_odbc_format(self, "%T", output->schema, old);
    bool done = vendor->swap ? roux_odbc_run_take(self,
                                                  roux_odbc_expand(vendor->swap, output->target_sql,
                                                                   old_sql, output->stage.sql),
                                                  err)
                             : rename_table(self, output->target_sql, output->schema, old, err) &&
                                   put_in_place(self, target, err);
    for (size_t i = 0; done && i < target->restorers->len; i++)
        done = roux_odbc_run(self, target->restorers->pdata[i], err);
    return done &&
           roux_odbc_run_take(self, roux_odbc_drop_statement(old_sql, target->is_view), err);
}

/* All of them */

static RouxOdbcTarget *target_at(const GArray *targets, size_t index)
{
    return &g_array_index(targets, RouxOdbcTarget, index);
}

/* With `pending`, a row says only that the place is Roux's, and so that it is stale. */
static bool write_ledger(RouxOdbc *self, const GArray *targets, const RouxLedgerRow *rows,
                         bool pending, RouxError **err)
{
    for (size_t i = 0; i < targets->len; i++) {
        const RouxOdbcOutput *output = target_at(targets, i)->output;
        RouxLedgerRow row = pending ? (RouxLedgerRow){.format = rows[i].format} : rows[i];
        if (!roux_odbc_write_ledger(self, output->schema, output->name, &row, err))
            return false;
    }
    return true;
}

static bool commits_at_once(const RouxOdbc *self, const GArray *targets)
{
    bool only_refills = true;
    for (size_t i = 0; i < targets->len; i++)
        only_refills &= target_at(targets, i)->refills;
    return self->base.guarantees.one_commit || (only_refills && self->has_transactions);
}

static bool change_tables(RouxOdbc *self, const GArray *targets, bool refills, RouxError **err)
{
    for (size_t i = 0; i < targets->len; i++) {
        const RouxOdbcTarget *target = target_at(targets, i);
        if (target->refills == refills &&
            !(refills ? refill(self, target->output, err) : replace(self, target, err)))
            return roux_error_wrap(err, "cannot publish \"%s\"", target->output->name);
    }
    return true;
}

static bool publish_at_once(RouxOdbc *self, const GArray *targets, const RouxLedgerRow *rows,
                            RouxError **err)
{
    return roux_odbc_begin(self, err) &&
           roux_odbc_end(self,
                         change_tables(self, targets, false, err) &&
                             change_tables(self, targets, true, err) &&
                             write_ledger(self, targets, rows, false, err),
                         err);
}

/* Each step commits, so a crash between them leaves outputs that are stale, and nothing worse. */
static bool publish_in_steps(RouxOdbc *self, const GArray *targets, const RouxLedgerRow *rows,
                             RouxError **err)
{
    return roux_odbc_begin(self, err) &&
           roux_odbc_end(self, write_ledger(self, targets, rows, true, err), err) &&
           change_tables(self, targets, false, err) && roux_odbc_begin(self, err) &&
           roux_odbc_end(self,
                         change_tables(self, targets, true, err) &&
                             write_ledger(self, targets, rows, false, err),
                         err);
}

static bool publish_stages(RouxOdbc *self, const RouxPlace *places, const RouxLedgerRow *rows,
                           size_t n, RouxError **err)
{
    g_autoptr(GArray) targets = g_array_new(false, true, sizeof(RouxOdbcTarget));
    g_array_set_clear_func(targets, roux_odbc_target_clear);
    for (size_t i = 0; i < n; i++) {
        g_array_set_size(targets, i + 1);
        if (!roux_odbc_target_find(self, roux_odbc_output(self, &places[i]), target_at(targets, i),
                                   err))
            return false;
    }
    for (size_t i = 0; i < n; i++)
        if (!prepare_indexes(self, target_at(targets, i), err))
            return false;
    if (!(commits_at_once(self, targets) ? publish_at_once : publish_in_steps)(self, targets, rows,
                                                                               err))
        return false;
    for (size_t i = n; i-- > 0;) {
        RouxOdbcTarget *target = target_at(targets, i);
        roux_odbc_discard(self, &target->output->stage, !moves_stage(self, target));
    }
    return true;
}

bool roux_odbc_amend(RouxConn *conn, const RouxPlace *place, RouxError **err)
{
    RouxOdbc *self = (RouxOdbc *)conn;
    self->is_amending = roux_odbc_begin(self, err);
    const char *claim = self->vendor->claim, *table = roux_odbc_output(self, place)->target_sql;
    return self->is_amending &&
           (!claim || roux_odbc_run_take(self, roux_odbc_expand(claim, table), err));
}

/* An amended table, which has no stage, commits by itself and first. */
bool roux_odbc_publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows, size_t n,
                       RouxError **err)
{
    RouxOdbc *self = (RouxOdbc *)conn;
    g_autofree RouxPlace *staged = g_new(RouxPlace, n);
    g_autofree RouxLedgerRow *their_rows = g_new(RouxLedgerRow, n);
    size_t n_staged = 0;
    bool written = true;
    for (size_t i = 0; written && i < n; i++) {
        const RouxOdbcOutput *output = roux_odbc_output(self, &places[i]);
        staged[n_staged] = places[i];
        their_rows[n_staged] = rows[i];
        if (output->stage.name)
            n_staged++;
        else
            written = roux_odbc_write_ledger(self, output->schema, output->name, &rows[i], err);
    }
    bool was_amending = self->is_amending;
    self->is_amending = false;
    return (!was_amending || roux_odbc_end(self, written, err)) &&
           (n_staged == 0 || publish_stages(self, staged, their_rows, n_staged, err));
}

bool roux_odbc_drop(RouxConn *conn, const RouxPlace *place, bool is_view, RouxError **err)
{
    RouxOdbc *self = (RouxOdbc *)conn;
    const RouxOdbcOutput *output = roux_odbc_output(self, place);
    return roux_odbc_check_unread(self, output, err) &&
           roux_odbc_run_take(self, roux_odbc_drop_statement(output->target_sql, is_view), err) &&
           roux_odbc_write_ledger(self, output->schema, output->name, NULL, err);
}
