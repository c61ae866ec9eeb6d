#include "eventstore/archive/span.h"

#include "connection/connection.h"
#include "eventstore/archive/samples.h"
#include "eventstore/archive/summary.h"
#include "eventstore/query/query.h"
#include "eventstore/query/zone.h"
#include "eventstore/store/contents.h"
#include "sql/quote.h"

typedef struct {
    const char *field;
    RouxHeld held;
} Selected;

typedef struct {
    const RouxEventTable *table;
    const RouxEventPlan *plan;
    RouxScalars scalars;
    RouxArchiveSql sql;
    RouxFetched fetched;
    RouxSummary *summary; /* NULL: the rows themselves are fetched */
    const char *obstacle;

    GArray *selected;
    /* Under a LIMIT, rows come in the order that they are wanted, until enough have matched. */
    size_t n_wanted, n_blocks_counted;
    int64_t last_time;
} Fetch;

static void fetch_clear(Fetch *self)
{
    roux_summary_free(self->summary);
    roux_scalars_clear(&self->scalars);
    roux_fetched_clear(&self->fetched);
    g_array_unref(self->selected);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fetch, fetch_clear)

bool roux_archive_is_reached(const RouxEventTable *table, const RouxExpr *filter)
{
    const json_t *archive = roux_archive_of(table);
    if (!archive || !filter)
        return archive != NULL;
    RouxBlockInfo times = {1, roux_options_integer(archive, "from", 0),
                           .max_time = roux_options_integer(archive, "to", 0)};
    RouxScalars scalars = roux_scalars_new();
    RouxHolds holds = roux_zone_judge(&(RouxZone){&scalars, &times, NULL}, filter);
    roux_scalars_clear(&scalars);
    return holds != ROUX_HOLDS_NEVER;
}

/* The rows themselves */

static void collect_fields(const RouxExpr *expr, GPtrArray *fields)
{
    if (expr && expr->op == ROUX_OP_FIELD &&
        !g_ptr_array_find_with_equal_func(fields, expr->name, g_str_equal, NULL))
        g_ptr_array_add(fields, (char *)expr->name);
    for (size_t i = 0; expr && i < expr->n_args; i++)
        collect_fields(expr->args[i], fields);
}

static GPtrArray *fields_of(const RouxEventPlan *plan)
{
    GPtrArray *fields = g_ptr_array_new();
    g_ptr_array_add(fields, (char *)ROUX_TIME_FIELD);
    g_ptr_array_add(fields, (char *)ROUX_RATE_FIELD);
    collect_fields(plan->filter, fields);
    for (size_t i = 0; i < plan->n_keys; i++)
        collect_fields(plan->keys[i], fields);
    for (size_t i = 0; i < plan->n_aggregates; i++) {
        collect_fields(plan->aggregates[i].argument, fields);
        collect_fields(plan->aggregates[i].filter, fields);
    }
    for (size_t i = 0; i < plan->n_outputs; i++)
        collect_fields(plan->outputs[i], fields);
    for (size_t i = 0; i < plan->n_sort_keys; i++)
        collect_fields(plan->sort_keys[i].expr, fields);
    return fields;
}

static bool is_volatile(const RouxExpr *expr)
{
    for (size_t i = 0; expr && i < expr->n_args; i++)
        if (is_volatile(expr->args[i]))
            return true;
    return expr && expr->is_volatile;
}

static bool is_time(const RouxExpr *expr)
{
    return expr->op == ROUX_OP_FIELD && g_str_equal(expr->name, ROUX_TIME_FIELD);
}

static bool can_stop_early(const RouxEventPlan *plan)
{
    const RouxExpr *key = plan->n_sort_keys ? plan->sort_keys->expr : NULL;
    return plan->limit >= 0 && !plan->n_keys && !plan->n_aggregates && !is_volatile(plan->filter) &&
           (!key || is_time(key));
}

static char *query_for_rows(Fetch *self)
{
    const RouxEventPlan *plan = self->plan;
    GString *sql = g_string_new(NULL);
    g_autoptr(GPtrArray) fields = fields_of(plan);
    for (size_t i = 0; i < fields->len; i++) {
        for (RouxHeld held = 0; held < (RouxHeld)ROUX_N_HELD; held++) {
            const char *column = roux_archive_operand(&self->sql, fields->pdata[i], held);
            if (!column)
                continue;
            roux_sql_append(sql, self->sql.dialect, sql->len ? ", %I" : "SELECT %I", column);
            g_array_append_val(self->selected, ((Selected){fields->pdata[i], held}));
        }
    }
    roux_archive_from(&self->sql, plan->filter, sql);
    if (can_stop_early(plan))
        self->n_wanted = (size_t)plan->limit + (size_t)plan->offset;
    if (can_stop_early(plan) && plan->n_sort_keys)
        g_string_append(sql, plan->sort_keys->descending ? " ORDER BY 1 DESC" : " ORDER BY 1");
    return g_string_free(sql, false);
}

static bool add_row(Fetch *self, const RouxBatch *batch, size_t row, RouxError **err)
{
    for (size_t i = 0; i < self->selected->len; i++) {
        Selected selected = g_array_index(self->selected, Selected, i);
        RouxDatum value;
        if (!roux_fetched_read(&self->fetched, &batch->columns[i], row, selected.held, &value, err))
            return false;
        roux_fetched_put(&self->fetched, selected.field, value);
    }
    return roux_fetched_end_event(&self->fetched, err);
}

/* Lowers `n_wanted` by the rows that match among those fetched since the last call. */
static bool count_matches(Fetch *self, RouxError **err)
{
    if (!roux_fetched_flush(&self->fetched, err))
        return false;
    g_autofree uint8_t *matches = g_malloc(ROUX_BLOCK_ROWS);
    for (; self->n_blocks_counted < self->fetched.blocks->len; self->n_blocks_counted++) {
        void **block = self->fetched.blocks->pdata + self->n_blocks_counted;
        g_autoptr(RouxEventTable) table = roux_event_table_prepend(self->table, block, 1);
        memset(matches, !self->plan->filter, table->blocks->n_rows);
        if (self->plan->filter &&
            !roux_event_block_match(table, 0, self->plan->filter, matches, err))
            return false;
        for (size_t row = 0; row < table->blocks->n_rows && self->n_wanted; row++)
            self->n_wanted -= matches[row];
    }
    return true;
}

/* How many of the newest matching events decide the answer; 0 if older ones may count too. */
static int64_t count_deciding(const RouxEventPlan *plan)
{
    const RouxAggregate *only = plan->n_aggregates == 1 && !plan->n_keys ? plan->aggregates : NULL;
    if (only)
        return only->kind == ROUX_AGGREGATE_MAX && !only->filter && is_time(only->argument) &&
               !is_volatile(plan->filter);
    bool is_newest_first = can_stop_early(plan) && plan->n_sort_keys && plan->sort_keys->descending;
    return is_newest_first && MAX(plan->limit, plan->offset) < INT32_MAX
               ? plan->limit + plan->offset
               : 0;
}

/* Whether those are all live, and newer than any in the archive. */
static bool live_events_suffice(const RouxEventTable *table, const RouxEventPlan *plan,
                                RouxMonitor *monitor)
{
    static const RouxExpr time = {.op = ROUX_OP_FIELD, .name = ROUX_TIME_FIELD};
    static const RouxSortKey newest_first = {&time, .descending = true};
    RouxEventPlan last = {.filter = plan->filter,
                          .n_outputs = 1,
                          .outputs = &newest_first.expr,
                          .n_sort_keys = 1,
                          .sort_keys = &newest_first,
                          .limit = 1,
                          .offset = count_deciding(plan) - 1};
    if (last.offset < 0)
        return false;
    g_autoptr(RouxEventQuery) query = roux_event_query_new(table, &last, monitor);
    g_autoptr(RouxError) met_again_later = NULL;
    RouxEventRows rows;
    return roux_event_query_next(query, &rows, &met_again_later) == ROUX_READ_BATCH &&
           rows.data->i64 > roux_options_integer(roux_archive_of(table), "to", INT64_MAX);
}

bool roux_archive_is_needed(const RouxEventTable *table, const RouxEventPlan *plan,
                            RouxMonitor *monitor)
{
    return plan->limit != 0 && roux_archive_is_reached(table, plan->filter) &&
           !live_events_suffice(table, plan, monitor);
}

/* Either way */

/* Rows at the very time of the last one that was wanted may still come before it. */
static RouxRead add_batch(Fetch *self, const RouxBatch *batch, RouxError **err)
{
    g_string_chunk_clear(self->fetched.lists);
    for (size_t row = 0; row < batch->n_rows; row++) {
        if (!self->n_wanted &&
            (!self->plan->n_sort_keys || batch->columns->i64[row] != self->last_time))
            return ROUX_READ_END;
        if (!(self->summary ? roux_summary_expand(self->summary, batch, row, &self->fetched, err)
                            : add_row(self, batch, row, err)))
            return ROUX_READ_FAILED;
        self->last_time = batch->columns->i64[row];
        /* After twice as many rows each time, so that few blocks are small. */
        size_t n = self->fetched.n_events;
        if (self->n_wanted != SIZE_MAX && (n & (n - 1)) == 0 && !count_matches(self, err))
            return ROUX_READ_FAILED;
    }
    return ROUX_READ_BATCH;
}

static bool fetch(Fetch *self, RouxConn *conn, RouxError **err)
{
    self->sql.dialect = conn->dialect;
    self->summary = roux_summary_new(&self->sql, self->plan, &self->obstacle);
    g_autofree char *query =
        self->summary ? roux_summary_query(self->summary) : query_for_rows(self);
    g_autofree char *sql = g_strdup_printf(
        "%s %s", query, roux_sql_limit(conn->dialect, self->fetched.max_events + 1).text);
    g_autoptr(RouxReader) rows = roux_conn_query(conn, sql, err);
    RouxRead read = rows ? ROUX_READ_BATCH : ROUX_READ_FAILED;
    for (const RouxBatch *batch; read == ROUX_READ_BATCH;) {
        read = roux_reader_next(rows, &batch, err);
        read = read == ROUX_READ_BATCH ? add_batch(self, batch, err) : read;
    }
    return read == ROUX_READ_END && roux_fetched_flush(&self->fetched, err);
}

/* What keeps the warehouse from making the answer small. */
static const char *culprit_of(const Fetch *self)
{
    static const char *const names[ROUX_AGGREGATE_APPROX_COUNT_DISTINCT + 1] = {
        [ROUX_AGGREGATE_PERCENTILE] = "percentile() or median()",
        [ROUX_AGGREGATE_HISTOGRAM] = "histogram()",
        [ROUX_AGGREGATE_COUNT_DISTINCT] = "count(DISTINCT)",
        [ROUX_AGGREGATE_APPROX_COUNT_DISTINCT] = "approx_count_distinct()"};
    for (size_t i = 0; self->summary && i < self->plan->n_aggregates; i++)
        if (names[self->plan->aggregates[i].kind])
            return names[self->plan->aggregates[i].kind];
    return self->obstacle ? self->obstacle : self->summary ? "this grouping" : "a list of events";
}

static bool explain_take(const Fetch *self, RouxError *error, RouxError **err)
{
    const char *name = roux_archive_text(self->sql.archive, "table");
    g_autoptr(GString) newest = g_string_new(NULL);
    roux_datum_print(
        newest, roux_datum_i64(ROUX_DATUM_TIME, roux_options_integer(self->sql.archive, "to", 0)));
    RouxError *root = roux_error_root(error);
    g_clear_pointer(&root->sql, g_free); /* which the user never wrote */
    if (root->code == ROUX_ERROR_LIMIT) {
        roux_error_hint(&error,
                        "Narrow the time range, or query table \"%s\" of connection \"%s\".", name,
                        roux_archive_text(self->sql.archive, "connection"));
        roux_error_wrap(&error, "%s cannot be merged from archive \"%s\"", culprit_of(self), name);
    } else if (root->code != ROUX_ERROR_CANCELLED && root->code != ROUX_ERROR_TIMEOUT) {
        g_clear_pointer(&root->hint, g_free);
        roux_error_hint(&error, "For the live events alone, add WHERE time > '%s'.", newest->str);
        roux_error_wrap(&error, "cannot read archive \"%s\" of \"%s\"", name, self->table->name);
    }
    return roux_error_take(err, error);
}

static bool visit(Fetch *self, const RouxLender *lender, RouxMonitor *monitor, RouxError **err)
{
    const char *connection = roux_archive_text(self->sql.archive, "connection");
    if (!lender || !lender->borrow)
        return roux_error_set(err, ROUX_ERROR_USAGE, "only a flow has connection \"%s\"",
                              connection);
    RouxConn *conn = lender->borrow(lender->data, connection, false, monitor, err);
    bool fetched = conn && fetch(self, conn, err);
    if (conn)
        lender->give_back(lender->data, connection, conn, fetched);
    return fetched;
}

RouxArchiveSpan *roux_archive_span_new(const RouxEventTable *table, const RouxEventPlan *plan,
                                       const RouxLender *lender, RouxMonitor *monitor,
                                       RouxError **err)
{
    g_auto(Fetch) self = {
        .table = table,
        .plan = plan,
        .scalars = roux_scalars_new(),
        .sql = {roux_archive_of(table), .scalars = &self.scalars},
        .fetched = roux_fetched_new(),
        .selected = g_array_new(false, false, sizeof(Selected)),
        .n_wanted = SIZE_MAX,
    };
    RouxError *error = NULL;
    if (!visit(&self, lender, monitor, &error)) {
        explain_take(&self, error, err);
        return NULL;
    }
    const GPtrArray *blocks = self.fetched.blocks;
    RouxArchiveSpan *span = g_new(RouxArchiveSpan, 1);
    span->table = roux_event_table_prepend(table, blocks->pdata, blocks->len);
    span->memory = g_ptr_array_new_with_free_func(g_free);
    span->plan = self.summary ? roux_plan_count_unseen(span->memory, plan) : plan;
    return span;
}

void roux_archive_span_free(RouxArchiveSpan *span)
{
    if (!span)
        return;
    roux_event_table_unref(span->table);
    g_ptr_array_unref(span->memory);
    g_free(span);
}
