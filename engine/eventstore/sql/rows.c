#include "eventstore/sql/rows.h"

#include "base/builder.h"
#include "base/calendar.h"
#include "base/value.h"
#include "eventstore/kinds.h"
#include "eventstore/query/scalar.h"
#include "udf/udf.h"

/* What gives a column its values, beneath any views; NULL if no one term does. */
static const RouxTerm *source_of(const RouxRelation *relation, size_t column)
{
    const RouxTerm *term = roux_relation_column(relation, column)->term;
    if (!term || relation->kind == ROUX_RELATION_COMPOUND)
        return NULL;
    return term->kind == ROUX_TERM_COLUMN ? source_of(term->item->relation, term->column) : term;
}

/* Events have one kind of time, but a udf may have declared another. */
static RouxType type_of(const RouxRelation *relation, size_t column)
{
    const RouxTerm *source = source_of(relation, column);
    unsigned kinds = roux_relation_column(relation, column)->kinds;
    return source && source->udf && kinds == ROUX_KINDS(TIME) ? source->udf->returns
                                                              : roux_type(roux_kind_for(kinds));
}

static void append_time(RouxColumnBuilder *column, int64_t us)
{
    roux_append_i64(column, column->type.kind == ROUX_DATE ? roux_date_of(us) : us);
}

/* From the query engine */

typedef struct {
    RouxReader base;
    RouxEventQuery *query;
    RouxEventRows held; /* not given out yet */
    RouxBuilder *builder;
    GString *text;
    bool is_remote; /* so a field may have gained a kind since the table was described */
} QueryRows;

static RouxKind survey(const RouxDatum *first, size_t n_rows, size_t stride, RouxKind otherwise)
{
    unsigned kinds = 0;
    bool has_long_integer = false;
    for (const RouxDatum *at = first; at < first + n_rows * stride; at += stride) {
        kinds |= 1U << at->kind;
        has_long_integer |= at->kind == ROUX_DATUM_INTEGER &&
                            (at->i64 > INT64_C(1) << 53 || at->i64 < -(INT64_C(1) << 53));
    }
    kinds &= ~ROUX_KINDS(NULL);
    RouxKind kind = kinds ? roux_kind_for(kinds) : otherwise;
    return kind == ROUX_DOUBLE && has_long_integer ? ROUX_TEXT : kind;
}

static void append_datum(RouxColumnBuilder *column, RouxDatum datum, GString *text)
{
    if (datum.kind == ROUX_DATUM_NULL) {
        roux_append_null(column);
    } else if (datum.kind == ROUX_DATUM_TEXT) {
        roux_append_bytes(column, datum.bytes, datum.length);
    } else if (column->type.kind == ROUX_TEXT) {
        roux_datum_print(g_string_truncate(text, 0), datum);
        roux_append_bytes(column, text->str, text->len);
    } else if (column->type.kind == ROUX_DOUBLE) {
        datum = roux_scalar_number(datum);
        roux_append_f64(column, roux_datum_real(datum));
    } else if (datum.kind == ROUX_DATUM_TIME) {
        append_time(column, datum.i64);
    } else {
        roux_append_i64(column, datum.i64);
    }
}

static size_t rows_that_fit(RouxEventRows rows, size_t width)
{
    size_t n = 0;
    for (size_t n_bytes = 0; n < MIN(rows.n_rows, ROUX_BATCH_ROWS) && n_bytes < ROUX_BATCH_BYTES;
         n++)
        for (const RouxDatum *at = rows.data + n * width; at < rows.data + (n + 1) * width; at++)
            n_bytes += roux_datum_has_bytes(*at) ? at->length : sizeof(int64_t);
    return n;
}

static RouxRead fail_on_new_kind(const RouxField *field, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_DATA, "column \"%s\" has a value of a new type on a leaf",
                   field->name);
    roux_error_hint(err, "If events were being added, run the query again.");
    return ROUX_READ_FAILED;
}

static RouxRead query_rows_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    QueryRows *self = (QueryRows *)reader;
    while (!self->held.n_rows) {
        RouxRead read =
            self->query ? roux_event_query_next(self->query, &self->held, err) : ROUX_READ_END;
        if (read != ROUX_READ_BATCH)
            return read;
    }
    size_t width = reader->schema->n_fields, n_rows = rows_that_fit(self->held, width);
    roux_builder_reset(self->builder);
    for (size_t i = 0; i < width; i++) {
        RouxColumnBuilder *column = &self->builder->columns[i];
        const RouxDatum *first = self->held.data + i;
        RouxKind declared = reader->schema->fields[i].type.kind;
        if (reader->unsettled && declared != ROUX_DATE && declared != ROUX_TIMESTAMP)
            column->type = roux_type(survey(first, n_rows, width, column->type.kind));
        else if (self->is_remote && survey(first, n_rows, width, declared) != declared)
            return fail_on_new_kind(&reader->schema->fields[i], err);
        for (size_t row = 0; row < n_rows; row++)
            append_datum(column, first[row * width], self->text);
    }
    self->held = (RouxEventRows){self->held.n_rows - n_rows, self->held.data + n_rows * width};
    *batch = roux_builder_finish(self->builder, err);
    return *batch ? ROUX_READ_BATCH : ROUX_READ_FAILED;
}

static void query_rows_close(RouxReader *reader)
{
    QueryRows *self = (QueryRows *)reader;
    roux_builder_free(self->builder);
    g_string_free(self->text, true);
    g_free(self);
}

/* Whether it is a udf's result, or a field that has had values of only one kind. */
static bool is_uniform(const RouxTerm *term)
{
    return term->udf ||
           (term->kind == ROUX_TERM_FIELD && term->kinds && !(term->kinds & (term->kinds - 1)));
}

RouxReader *roux_rows_of_query(const RouxRelation *relation, RouxEventQuery *query)
{
    g_autoptr(RouxSchema) schema = roux_schema_new();
    bool is_settled = true;
    for (size_t i = 0; i < relation->columns->len; i++) {
        const RouxResultColumn *column = roux_relation_column(relation, i);
        RouxField *field = roux_schema_add(schema, column->name, type_of(relation, i));
        field->inferred = !is_uniform(source_of(relation, i)) && column->kinds != ROUX_KINDS(TIME);
        is_settled &= is_uniform(source_of(relation, i));
    }
    QueryRows *self = g_new(QueryRows, 1);
    RouxBuilder *builder = roux_builder_new(schema);
    *self = (QueryRows){{builder->schema, !is_settled, query_rows_next, query_rows_close},
                        query,
                        {0},
                        builder,
                        g_string_new(NULL),
                        relation->table && relation->table->remote};
    return &self->base;
}

/* From SQLite */

typedef struct {
    RouxReader base;
    RouxReader *source;
    RouxBuilder *times; /* fills only the columns that it converts */
    RouxColumn *columns;
    RouxBatch batch;
} RestoredRows;

static bool holds_truths(const RouxColumn *column, size_t n_rows)
{
    for (size_t row = 0; column->type.kind == ROUX_INTEGER && row < n_rows; row++)
        if (roux_column_has_value(column, row) && column->i64[row] & ~INT64_C(1))
            return false;
    return column->type.kind == ROUX_INTEGER;
}

/* False, with the rest left NULL, if one is no time. */
static bool read_times(const RouxColumn *texts, size_t n_rows, RouxColumnBuilder *times)
{
    bool are_times = texts->type.kind == ROUX_TEXT;
    for (size_t row = 0; row < n_rows; row++) {
        RouxValue text = roux_column_value(texts, row), time;
        if (are_times && !text.is_null)
            are_times = roux_time_parse(text.text.bytes, text.text.length, &time) &&
                        time.type.kind != ROUX_DATE;
        if (are_times && !text.is_null)
            append_time(times, time.i64);
        else
            roux_append_null(times);
    }
    return are_times;
}

static RouxRead restored_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    RestoredRows *self = (RestoredRows *)reader;
    const RouxSchema *schema = reader->schema;
    const RouxBatch *in;
    RouxRead read = roux_reader_next(self->source, &in, err);
    if (read != ROUX_READ_BATCH)
        return read;
    roux_builder_reset(self->times);
    g_autofree bool *are_times = g_new0(bool, schema->n_fields);
    for (size_t i = 0; i < schema->n_fields; i++)
        are_times[i] = roux_kind_is_time(schema->fields[i].type.kind) &&
                       read_times(&in->columns[i], in->n_rows, &self->times->columns[i]);
    const RouxBatch *times = roux_builder_finish(self->times, err);
    if (!times)
        return ROUX_READ_FAILED;
    for (size_t i = 0; i < schema->n_fields; i++) {
        self->columns[i] = (are_times[i] ? times : in)->columns[i];
        if (schema->fields[i].type.kind == ROUX_BOOLEAN &&
            holds_truths(&in->columns[i], in->n_rows))
            self->columns[i].type = roux_type(ROUX_BOOLEAN);
    }
    self->batch = (RouxBatch){schema, in->n_rows, self->columns};
    *batch = &self->batch;
    return ROUX_READ_BATCH;
}

static void restored_close(RouxReader *reader)
{
    RestoredRows *self = (RestoredRows *)reader;
    roux_reader_close(self->source);
    roux_builder_free(self->times);
    g_free(self->columns);
    g_free(self);
}

RouxReader *roux_rows_restore_take(const RouxRelation *relation, RouxReader *source)
{
    if (!source)
        return NULL;
    g_autoptr(RouxSchema) schema = roux_schema_new();
    for (size_t i = 0; i < relation->columns->len; i++) {
        const RouxResultColumn *column = roux_relation_column(relation, i);
        const RouxField *found = &source->schema->fields[i];
        RouxType type = found->inferred ? type_of(relation, i) : found->type;
        roux_schema_add(schema, column->name, type)->inferred =
            found->inferred && column->kinds != ROUX_KINDS(TIME);
    }
    RestoredRows *self = g_new(RestoredRows, 1);
    RouxBuilder *times = roux_builder_new(schema);
    *self = (RestoredRows){{times->schema, source->unsettled, restored_next, restored_close},
                           source,
                           times,
                           g_new(RouxColumn, schema->n_fields),
                           {0}};
    return &self->base;
}
