#include "connectors/files/convert.h"

static const RouxPlannedColumn *column_of(const RouxPlan *plan, const RouxRecordCell *cell)
{
    bool is_planned = cell->column < plan->n_columns && plan->columns[cell->column].field >= 0;
    return is_planned ? &plan->columns[cell->column] : NULL;
}

static const RouxRecordCell *read_cells(const RouxPlan *plan, RouxSpellings *spellings,
                                        const RouxRecord *record, RouxValue *values)
{
    for (const RouxRecordCell *cell = record->cells; cell < record->cells + record->n_cells;
         cell++) {
        const RouxPlannedColumn *column = column_of(plan, cell);
        if (!column) {
            if (cell->length > 0 || cell->is_string)
                return cell;
        } else if (column->reading.type.kind != ROUX_TEXT &&
                   !roux_spellings_read(spellings, &column->reading, roux_record_text(record, cell),
                                        cell->length, &values[cell->column])) {
            return cell;
        }
    }
    return NULL;
}

/* Returns how many fields it gave a value. */
static size_t append_cells(const RouxPlan *plan, RouxSpellings *spellings, const RouxRecord *record,
                           RouxValue *values, RouxBuilder *builder)
{
    size_t n_appended = 0;
    for (const RouxRecordCell *cell = record->cells; cell < record->cells + record->n_cells;
         cell++) {
        const RouxPlannedColumn *column = column_of(plan, cell);
        if (!column)
            continue;
        RouxColumnBuilder *out = &builder->columns[column->field];
        RouxValue *value = &values[cell->column];
        RouxKind kind = column->reading.type.kind;
        if (kind == ROUX_TEXT) {
            roux_append_bytes(out, roux_record_text(record, cell), cell->length);
        } else if (value->is_null) {
            roux_append_null(out);
        } else if (roux_kind_has_bytes(kind)) {
            /* Its bytes have since been overwritten by another cell's. */
            roux_spellings_read(spellings, &column->reading, roux_record_text(record, cell),
                                cell->length, value);
            roux_append_value(out, value);
        } else {
            roux_append_i64(out, value->i64); /* or a double, by its bits */
        }
        n_appended++;
    }
    return n_appended;
}

const RouxRecordCell *roux_convert_record(const RouxPlan *plan, RouxSpellings *spellings,
                                          const RouxRecord *record, const char *file_label,
                                          RouxValue *values, RouxBuilder *builder)
{
    const RouxRecordCell *misfit = read_cells(plan, spellings, record, values);
    if (misfit)
        return misfit;
    size_t n_rows_before = builder->columns[0].n_rows;
    size_t n_fields = plan->schema->n_fields;
    if (file_label)
        roux_append_bytes(&builder->columns[--n_fields], file_label, strlen(file_label));
    if (append_cells(plan, spellings, record, values, builder) < n_fields) {
        for (size_t i = 0; i < n_fields; i++) {
            if (builder->columns[i].n_rows == n_rows_before)
                roux_append_null(&builder->columns[i]);
        }
    }
    return NULL;
}
