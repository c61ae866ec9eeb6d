#include "eventstore/store/summary.h"

static bool add_weights(RouxTableSummary *summary, const RouxBlock *block, RouxError **err)
{
    g_autofree RouxDatum *rates = roux_block_field_numbers(block, ROUX_RATE_FIELD, err);
    for (size_t row = 0; rates && row < block->n_rows; row++) {
        RouxDatum rate = rates[row];
        summary->n_events += rate.kind == ROUX_DATUM_DOUBLE ? rate.f64 : (double)MAX(rate.i64, 1);
    }
    return rates != NULL;
}

/* `fields` takes a name to its RouxFieldSummary. */
static bool add_block(RouxTableSummary *summary, GHashTable *fields, const RouxEventTable *table,
                      size_t index, RouxError **err)
{
    const RouxBlockInfo *info = &table->blocks[index];
    const RouxBlock *block = roux_event_table_block(table, index, err);
    if (!block || !roux_block_verify(block, err) ||
        (info->is_sampled && !add_weights(summary, block, err)))
        return false;
    summary->n_events += info->is_sampled ? 0 : info->n_rows;
    summary->n_rows += info->n_rows;
    summary->min_time = MIN(summary->min_time, info->min_time);
    summary->max_time = MAX(summary->max_time, info->max_time);
    for (size_t i = 0; i < block->n_columns; i++) {
        const RouxBlockColumn *column = &block->columns[i];
        RouxFieldSummary *field = g_hash_table_lookup(fields, column->name);
        if (!field)
            continue;
        field->kinds |= 1U << column->kind;
        field->encodings |= roux_column_encodings(block, column);
        field->n_values += column->n_values;
        field->n_bytes += (int64_t)roux_column_size(block, column);
    }
    return true;
}

static bool add_or_report(RouxTableSummary *summary, GHashTable *fields,
                          const RouxEventTable *table, size_t index, RouxError **err)
{
    g_autoptr(RouxError) error = NULL;
    if (add_block(summary, fields, table, index, &error))
        return true;
    g_autofree char *name = roux_event_table_block_name(table, index);
    if (error->code != ROUX_ERROR_DATA) {
        roux_error_take(err, g_steal_pointer(&error));
        return roux_error_wrap(err, "cannot check block %s", name);
    }
    summary->n_lost_rows += table->blocks[index].n_rows;
    g_ptr_array_add(summary->damage,
                    g_strdup_printf("block %s is damaged: %s", name, error->message));
    return true;
}

RouxTableSummary *roux_table_summary_new(const RouxEventTable *table)
{
    RouxTableSummary *summary = g_new(RouxTableSummary, 1);
    *summary = (RouxTableSummary){.n_blocks = (int64_t)table->n_blocks,
                                  .min_time = INT64_MAX,
                                  .max_time = INT64_MIN,
                                  .fields = g_new0(RouxFieldSummary, table->n_fields),
                                  .n_lost_rows = table->n_lost_rows,
                                  .damage = g_ptr_array_new_with_free_func(g_free)};
    return summary;
}

RouxTableSummary *roux_table_summarise(const RouxEventTable *table, RouxMonitor *monitor,
                                       RouxError **err)
{
    g_autoptr(RouxTableSummary) summary = roux_table_summary_new(table);
    for (size_t i = 0; table->damage[i]; i++)
        g_ptr_array_add(summary->damage, g_strdup(table->damage[i]));
    g_autoptr(GHashTable) fields = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < table->n_fields; i++)
        g_hash_table_insert(fields, (char *)table->fields[i].name, &summary->fields[i]);
    for (size_t i = 0; i < table->n_blocks; i++)
        if (!roux_monitor_check(monitor, err) || !add_or_report(summary, fields, table, i, err))
            return NULL;
    return g_steal_pointer(&summary);
}

void roux_table_summary_free(RouxTableSummary *summary)
{
    if (!summary)
        return;
    g_free(summary->fields);
    g_ptr_array_unref(summary->damage);
    g_free(summary);
}
