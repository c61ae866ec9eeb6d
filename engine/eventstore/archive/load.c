#include "eventstore/archive/load.h"

#include "base/builder.h"
#include "connection/connection.h"
#include "eventstore/kinds.h"
#include "sql/quote.h"

#define TEMPORARY "_roux_moving"

/* The places of roux_home_first_columns. */
enum { AT_TIME, AT_WEIGHT, AT_US, AT_MOVE, N_FIRST_COLUMNS };

typedef struct {
    const RouxColumnView *view;
    RouxHeld held;
} Source;

typedef struct {
    RouxReader base;
    const RouxBlock *block;
    int64_t move;
    GPtrArray *views;
    GArray *sources; /* of the columns after the first ones */
    RouxDatum *times, *weights;
    RouxBuilder *builder;
    size_t chunk;
} Rows;

static void rows_clear(Rows *rows)
{
    g_ptr_array_unref(rows->views);
    g_array_unref(rows->sources);
    g_free(rows->times);
    g_free(rows->weights);
    roux_builder_free(rows->builder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)

static void fill_column(RouxColumnBuilder *column, Source source, size_t chunk, size_t n_rows)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    RouxDatum data[ROUX_CHUNK_ROWS] = {0};
    roux_view_data(source.view, chunk, data);
    for (size_t row = 0; row < n_rows; row++) {
        bool is_here = data[row].kind && roux_held_for(data[row]) == source.held;
        RouxValue value =
            is_here ? roux_held_value(data[row], scratch) : (RouxValue){.is_null = true};
        roux_append_value(column, &value);
    }
}

static RouxRead rows_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    Rows *self = (Rows *)reader;
    size_t first = self->chunk * ROUX_CHUNK_ROWS;
    if (first >= self->block->n_rows)
        return ROUX_READ_END;
    size_t n_rows = MIN(self->block->n_rows - first, ROUX_CHUNK_ROWS);
    RouxColumnBuilder *columns = self->builder->columns;
    roux_builder_reset(self->builder);
    for (size_t row = first; row < first + n_rows; row++) {
        RouxDatum weight = self->weights[row];
        roux_append_i64(&columns[AT_TIME], self->times[row].i64);
        roux_append_f64(&columns[AT_WEIGHT], weight.kind ? roux_datum_real(weight) : 1);
        roux_append_i64(&columns[AT_US], self->times[row].i64);
        roux_append_i64(&columns[AT_MOVE], self->move);
    }
    for (size_t i = 0; i < self->sources->len; i++)
        fill_column(&columns[N_FIRST_COLUMNS + i], g_array_index(self->sources, Source, i),
                    self->chunk, n_rows);
    self->chunk++;
    *batch = roux_builder_finish(self->builder, err);
    return *batch ? ROUX_READ_BATCH : ROUX_READ_FAILED;
}

static void rows_close(G_GNUC_UNUSED RouxReader *reader)
{
}

/* A bit for each RouxHeld. */
static unsigned forms_in(const RouxColumnView *view)
{
    if (view->column->kind != ROUX_DATUM_TEXT)
        return 1U << roux_held_for((RouxDatum){.kind = view->column->kind});
    unsigned forms = 0;
    for (size_t i = 0; i < view->n_codes; i++)
        forms |= 1U << roux_held_for(view->dictionary[i]);
    return forms;
}

static bool add_sources(Rows *rows, const RouxBlockColumn *column, RouxArchiveHome *home,
                        json_t *archive, RouxSchema *schema, RouxError **err)
{
    RouxColumnView *view = roux_view_new();
    g_ptr_array_add(rows->views, view);
    if (!roux_view_open(view, rows->block, column, err))
        return false;
    unsigned forms = forms_in(view);
    if (forms >> ROUX_N_HELD)
        return roux_error_set(err, ROUX_ERROR_DATA, "no column can hold the %s in field \"%s\"",
                              roux_datum_kind_name(column->kind), column->name);
    for (RouxHeld held = 0; held < (RouxHeld)ROUX_N_HELD; held++) {
        if (!(forms >> held & 1))
            continue;
        if (!roux_archive_column(archive, column->name, held) &&
            !roux_home_add_column(home, archive, column->name, held, err))
            return false;
        roux_schema_add(schema, roux_archive_column(archive, column->name, held),
                        roux_type(roux_held_forms[held].kind));
        g_array_append_val(rows->sources, ((Source){view, held}));
    }
    return true;
}

static void widen_times(json_t *archive, const RouxBlockColumn *times)
{
    int64_t from = roux_options_integer(archive, "from", INT64_MAX);
    int64_t to = roux_options_integer(archive, "to", INT64_MIN);
    json_object_set_new(archive, "from", json_integer(MIN(from, times->min.i64)));
    json_object_set_new(archive, "to", json_integer(MAX(to, times->max.i64)));
}

/* By way of a temporary table, which every connector can load in bulk. */
static bool insert(const RouxArchiveHome *home, RouxReader *rows, RouxError **err)
{
    const RouxDialect *dialect = home->conn->dialect;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < rows->schema->n_fields; i++)
        roux_sql_append(names, dialect, i ? ", %I" : "%I", rows->schema->fields[i].name);
    return roux_conn_load_temporary(home->conn, TEMPORARY, rows, err) &&
           roux_home_run_take(home,
                              roux_sql_format(dialect, "INSERT INTO %I (%s) SELECT %s FROM %s",
                                              home->name, names->str, names->str, TEMPORARY),
                              err);
}

bool roux_archive_load(RouxArchiveHome *home, json_t *archive, const RouxBlock *block,
                       RouxError **err)
{
    const char *move_column = roux_archive_text(archive, "move_column");
    g_autoptr(RouxSchema) schema = roux_home_first_columns(move_column);
    g_auto(Rows) rows = {{schema, false, rows_next, rows_close},
                         block,
                         roux_options_integer(archive, "last_move", 0),
                         g_ptr_array_new_with_free_func((GDestroyNotify)roux_view_free),
                         .sources = g_array_new(false, false, sizeof(Source))};
    for (const RouxBlockColumn *at = block->columns; at < block->columns + block->n_columns; at++) {
        if (g_str_equal(at->name, ROUX_TIME_FIELD))
            widen_times(archive, at);
        else if (!add_sources(&rows, at, home, archive, schema, err))
            return false;
    }
    rows.builder = roux_builder_new(schema);
    rows.times = roux_block_field_numbers(block, ROUX_TIME_FIELD, err);
    rows.weights = rows.times ? roux_block_field_numbers(block, ROUX_RATE_FIELD, err) : NULL;
    return rows.weights && (home->exists || roux_home_make(home, move_column, err)) &&
           insert(home, &rows.base, err);
}
