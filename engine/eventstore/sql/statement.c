/* Running a statement: in the query engine alone if it can be, and otherwise in SQLite. */
#include "eventstore/sql/statement.h"

#include <math.h>

#include "base/calendar.h"
#include "base/value.h"
#include "connection/connection.h"
#include "eventstore/archive/span.h"
#include "eventstore/query/scalar.h"
#include "eventstore/sql/logins.h"
#include "eventstore/sql/lower.h"
#include "eventstore/sql/parser.h"
#include "eventstore/sql/rows.h"
#include "eventstore/sql/weights.h"

enum { MAX_SUBQUERY_VALUES = 1000000 };

typedef struct {
    RouxReader base;
    RouxEventHost host;
    RouxTree *tree;
    RouxLowerer lowerer;
    RouxScanReport report;
    int64_t started_us;
    bool *is_sampled;
    struct Run *run;
} Statement;

/* The rows of one relation: the statement's own, or those of a subquery in a filter. */
typedef struct Run {
    Statement *statement;
    const RouxRelation *relation;
    RouxReader *rows;
    RouxEventQuery *query;      /* if the engine runs it alone */
    const RouxEmitted *emitted; /* otherwise */
    sqlite3 *db;
} Run;

static void add_stats(Statement *self, RouxScanStats stats)
{
    RouxScanReport *report = &self->report;
    report->n_queries = 1;
    report->rows_scanned += stats.rows_scanned;
    report->rows_matched += stats.rows_matched;
    report->blocks_skipped += stats.blocks_skipped;
    report->coverage = MIN(report->coverage, roux_scan_coverage(&stats));
}

static bool check_coverage(const Run *run, RouxScanStats stats, RouxError **err)
{
    return roux_monitor_check_coverage(run->statement->host.monitor, roux_scan_coverage(&stats),
                                       err);
}

/* If the plan needs the archive, replaces it and its table with ones that the tree owns. */
static bool include_archive(Statement *self, const RouxEventTable **table,
                            const RouxEventPlan **plan, RouxError **err)
{
    const RouxEventHost *host = &self->host;
    if (!roux_archive_is_needed(*table, *plan, host->monitor))
        return true;
    RouxArchiveSpan *span = roux_archive_span_new(*table, *plan, host->lender, host->monitor, err);
    if (!span)
        return false;
    roux_tree_own(self->tree, span, (GDestroyNotify)roux_archive_span_free);
    *table = span->table;
    *plan = span->plan;
    return true;
}

/* Through SQLite */

static bool watch_inlet(void *data, const RouxInlet *inlet, RouxError **err)
{
    const Run *run = data;
    return check_coverage(run, inlet->stats, err) &&
           (!inlet->stats.is_sampled ||
            roux_emitted_check_weights(run->emitted, run->statement->tree, err));
}

/* SQLite only knows that an inlet failed, not why. */
static void explain_failure(const Run *run, RouxError **err)
{
    for (size_t i = 0; err && run->emitted && i < run->emitted->inlets->len; i++) {
        RouxInlet *inlet = run->emitted->inlets->pdata[i];
        if (inlet->error) {
            roux_error_free(*err);
            *err = g_steal_pointer(&inlet->error);
        }
    }
}

static bool open_inlet(Run *run, RouxInlet *inlet, RouxError **err)
{
    Statement *self = run->statement;
    if (!inlet->outputs->len)
        g_ptr_array_add(inlet->outputs, (RouxTerm *)roux_tree_constant(self->tree, (RouxDatum){0}));
    if (!run->relation->is_void && !inlet->relation->is_void &&
        !(inlet->plan = roux_lower_plan(&self->lowerer, inlet->relation, inlet->outputs,
                                        inlet->filters, err)))
        return false;
    inlet->table = inlet->relation->table;
    if (inlet->plan && !include_archive(self, &inlet->table, &inlet->plan, err))
        return false;
    inlet->monitor = self->host.monitor;
    inlet->watch = watch_inlet;
    inlet->data = run;
    if (roux_inlet_open(inlet, run->db))
        return true;
    if (!roux_monitor_check(self->host.monitor, err))
        return false;
    roux_error_set(err, ROUX_ERROR_IO, "cannot hand events to SQLite: %s", sqlite3_errmsg(run->db));
    return roux_error_hint(err, "Free some space in the temporary folder, or filter or aggregate "
                                "the events first.");
}

static RouxReader *start_in_sqlite(Run *run, RouxError **err)
{
    Statement *self = run->statement;
    RouxConn *conn = self->host.open_sqlite(self->host.data, &run->db, err);
    run->emitted = conn ? roux_emit(self->tree, run->relation, err) : NULL;
    if (!run->emitted || !roux_emitted_check_weights(run->emitted, self->tree, err))
        return NULL;
    for (size_t i = 0; i < run->emitted->inlets->len; i++)
        if (!open_inlet(run, run->emitted->inlets->pdata[i], err))
            return NULL;
    return roux_rows_restore_take(run->relation, roux_conn_query(conn, run->emitted->sql, err));
}

/* Either way */

static RouxReader *start_in_engine(Run *run, RouxError **err)
{
    Statement *self = run->statement;
    const RouxRelation *relation = run->relation;
    if (relation->is_void)
        return roux_rows_of_query(relation, NULL);
    g_autoptr(GPtrArray) outputs = roux_relation_terms(relation);
    const RouxEventPlan *plan = roux_lower_plan(&self->lowerer, relation, outputs, NULL, err);
    const RouxEventTable *table = relation->table;
    if (!plan || !include_archive(self, &table, &plan, err))
        return NULL;
    run->query = roux_event_query_new(table, plan, self->host.monitor);
    return roux_rows_of_query(relation, run->query);
}

static void run_close(Run *run)
{
    if (!run)
        return;
    roux_reader_close(run->rows);
    if (run->query)
        add_stats(run->statement, roux_event_query_stats(run->query));
    roux_event_query_free(run->query);
    for (size_t i = 0; run->emitted && i < run->emitted->inlets->len; i++) {
        RouxInlet *inlet = run->emitted->inlets->pdata[i];
        if (inlet->plan)
            add_stats(run->statement, inlet->stats);
        roux_inlet_close(inlet, run->db);
    }
    g_free(run);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_close)

static Run *run_open(Statement *self, const RouxRelation *relation, RouxError **err)
{
    g_autoptr(Run) run = g_new(Run, 1);
    *run = (Run){self, .relation = relation};
    run->rows =
        (relation->placement >= ROUX_RUNS_IN_ENGINE ? start_in_engine : start_in_sqlite)(run, err);
    if (run->rows)
        return g_steal_pointer(&run);
    explain_failure(run, err);
    return NULL;
}

/* What a read comes to, once it has been checked. */
static RouxRead run_conclude(const Run *run, RouxRead read, RouxError **err)
{
    if (read == ROUX_READ_FAILED)
        explain_failure(run, err);
    else if (run->query && !check_coverage(run, roux_event_query_stats(run->query), err))
        return ROUX_READ_FAILED;
    return read;
}

/* Subqueries */

static RouxDatum datum_of_value(RouxValue value, unsigned kinds, GString *text)
{
    if (value.is_null)
        return (RouxDatum){0};
    RouxKind kind = value.type.kind;
    if (kind == ROUX_BOOLEAN || kind == ROUX_INTEGER)
        return roux_datum_i64(kind == ROUX_BOOLEAN ? ROUX_DATUM_BOOLEAN : ROUX_DATUM_INTEGER,
                              value.i64);
    if (kind == ROUX_TIMESTAMPTZ)
        return roux_datum_i64(ROUX_DATUM_TIME, value.i64);
    if (kind == ROUX_DOUBLE && kinds == ROUX_KINDS(INTERVAL))
        return roux_datum_i64(ROUX_DATUM_INTERVAL, llround(value.f64 * ROUX_US_PER_SECOND));
    if (kind == ROUX_DOUBLE)
        return roux_datum_f64(value.f64);
    roux_value_print(g_string_truncate(text, 0), &value);
    RouxDatum printed = roux_datum_bytes(ROUX_DATUM_TEXT, text->str, text->len);
    return kind == ROUX_DECIMAL ? roux_scalar_number(printed) : printed;
}

/* The distinct values of a subquery's first column. */
typedef struct {
    RouxTree *tree;
    GPtrArray *terms;
    GHashTable *seen;
} Values;

static void add_value(Values *values, RouxDatum datum)
{
    RouxTerm *term = (RouxTerm *)roux_tree_constant(values->tree, datum);
    if (g_hash_table_add(values->seen, term))
        g_ptr_array_add(values->terms, term);
}

/* The engine's values are taken as they are, since a batch has one type for a column. */
static RouxRead read_values(Run *run, Values *values, RouxError **err)
{
    if (run->query) {
        RouxEventRows rows;
        RouxRead read = roux_event_query_next(run->query, &rows, err);
        for (size_t i = 0; read == ROUX_READ_BATCH && i < rows.n_rows; i++)
            add_value(values, rows.data[i * run->relation->columns->len]);
        return read;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned kinds = roux_relation_column(run->relation, 0)->kinds;
    const RouxBatch *batch;
    RouxRead read = roux_reader_next(run->rows, &batch, err);
    for (size_t i = 0; read == ROUX_READ_BATCH && i < batch->n_rows; i++)
        add_value(values, datum_of_value(roux_column_value(batch->columns, i), kinds, text));
    return read;
}

static bool run_subquery(void *data, const RouxRelation *relation, bool wants_all, GPtrArray *terms,
                         RouxError **err)
{
    Statement *self = data;
    g_autoptr(Run) run = run_open(self, relation, err);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Values values = {self->tree, terms, seen};
    RouxRead read = run ? ROUX_READ_BATCH : ROUX_READ_FAILED;
    while (read == ROUX_READ_BATCH && terms->len <= (wants_all ? MAX_SUBQUERY_VALUES : 0))
        read = run_conclude(run, read_values(run, &values, err), err);
    if (read == ROUX_READ_FAILED || terms->len <= MAX_SUBQUERY_VALUES)
        return read != ROUX_READ_FAILED;
    roux_error_set(err, ROUX_ERROR_LIMIT, "the subquery of an IN has more than %d distinct values",
                   MAX_SUBQUERY_VALUES);
    return roux_error_hint(err, "Narrow it, or group both sides and join them.");
}

/* The statement */

static RouxTree *parse(const RouxEventHost *host, const char *sql, RouxError **err)
{
    g_autoptr(RouxTree) tree = roux_tree_new(sql, err);
    if (!tree)
        return NULL;
    RouxParser parser = roux_parser_start(tree, host);
    tree->root = roux_parse_query(&parser);
    roux_parser_accept(&parser, ";");
    return roux_parser_finish(&parser, err) ? g_steal_pointer(&tree) : NULL;
}

/* An error that SQLite raised is about SQL that the user never wrote. */
static void blame(const Statement *self, RouxError **err)
{
    RouxError *root = err ? roux_error_root(*err) : NULL;
    if (!root || (root->code != ROUX_ERROR_SQL && !root->sql) ||
        g_strcmp0(root->sql, self->tree->sql) == 0)
        return;
    g_clear_pointer(&root->sql, g_free);
    roux_error_sql(err, self->tree->sql, -1);
}

static void finish(Statement *self)
{
    Run *run = self->run;
    if (!run)
        return;
    if (run->emitted)
        self->report.is_sampled = roux_emitted_is_sampled(run->emitted, run->relation);
    else
        self->report.is_sampled = run->query && !roux_relation_is_grouped(run->relation) &&
                                  roux_event_query_stats(run->query).is_sampled;
    if (self->is_sampled)
        *self->is_sampled = self->report.is_sampled;
    run_close(run);
    self->report.elapsed_us = g_get_monotonic_time() - self->started_us;
    if (self->report.n_queries)
        roux_monitor_report_scan(self->host.monitor, &self->report);
}

static RouxRead statement_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    Statement *self = (Statement *)reader;
    RouxRead read = run_conclude(self->run, roux_reader_next(self->run->rows, batch, err), err);
    if (read == ROUX_READ_FAILED)
        blame(self, err);
    return read;
}

static void statement_close(RouxReader *reader)
{
    Statement *self = (Statement *)reader;
    finish(self);
    roux_tree_free(self->tree);
    g_free(self);
}

RouxReader *roux_event_statement_run(const RouxEventHost *host, const char *sql, bool *is_sampled,
                                     RouxError **err)
{
    int64_t started_us = g_get_monotonic_time();
    RouxTree *tree = parse(host, sql, err);
    if (!tree)
        return NULL;
    Statement *self = g_new(Statement, 1);
    *self = (Statement){.host = *host,
                        .tree = tree,
                        .lowerer = {tree, run_subquery, .data = self},
                        .report.coverage = 1,
                        .started_us = started_us,
                        .is_sampled = is_sampled};
    if (!tree->root->is_void)
        roux_tree_give_notices(tree, host->monitor);
    self->run = run_open(self, tree->root, err);
    if (!self->run) {
        blame(self, err);
        statement_close(&self->base);
        return NULL;
    }
    const RouxReader *rows = self->run->rows;
    self->base = (RouxReader){rows->schema, rows->unsettled, statement_next, statement_close};
    return &self->base;
}

json_t *roux_event_statement_reads(const RouxEventHost *host, const char *sql, RouxError **err)
{
    g_autoptr(RouxTree) tree = parse(host, sql, err);
    if (!tree)
        return NULL;
    json_t *reads = json_object(), *columns;
    const char *table;
    json_object_foreach (tree->reads, table, columns) {
        json_t *names = json_array();
        for (void *at = json_object_iter(columns); at; at = json_object_iter_next(columns, at))
            json_array_append_new(names, json_string_nocheck(json_object_iter_key(at)));
        json_object_set_new_nocheck(reads, table, names);
    }
    return reads;
}

bool roux_event_statement_logins(const RouxEventHost *host, const char *sql, bool checks,
                                 GString *marks, RouxError **err)
{
    g_autoptr(RouxTree) tree = parse(host, sql, err);
    return tree && roux_tree_logins(tree, host, checks, marks, err);
}
