#include "eventstore/store/audit.h"

#include <math.h>

#include "base/calendar.h"
#include "base/text.h"
#include "eventstore/store/block_format.h"

static bool has_sound_items(RouxDatum list)
{
    for (const char *at = list.bytes, *end = at + list.length, *item_end; at < end;
         at = item_end + 1) {
        item_end = memchr(at, ROUX_ITEM_END, (size_t)(end - at));
        if (!item_end || !roux_is_utf8(at, (size_t)(item_end - at)))
            return false;
    }
    return true;
}

/* Whether it is what datum.h says of its kind. */
static bool is_sound(RouxDatum datum)
{
    switch (datum.kind) {
    case ROUX_DATUM_BOOLEAN:
        return datum.i64 == 0 || datum.i64 == 1;
    case ROUX_DATUM_DOUBLE:
        return !isnan(datum.f64);
    case ROUX_DATUM_TIME:
        return roux_date_of(datum.i64) >= ROUX_MIN_DAY && roux_date_of(datum.i64) <= ROUX_MAX_DAY;
    case ROUX_DATUM_TEXT:
        return roux_is_utf8(datum.bytes, datum.length);
    case ROUX_DATUM_LIST:
        return has_sound_items(datum);
    default:
        return true;
    }
}

static bool is_within(const RouxBlockColumn *column, RouxDatum value)
{
    if (value.kind == ROUX_DATUM_DOUBLE)
        return value.f64 >= column->min.f64 && value.f64 <= column->max.f64;
    return value.i64 >= column->min.i64 && value.i64 <= column->max.i64;
}

static bool has_sound_bounds(const RouxBlockColumn *column)
{
    if (!is_sound(column->min) || !is_sound(column->max))
        return false;
    if (!g_str_equal(column->name, ROUX_RATE_FIELD) &&
        !g_str_equal(column->name, ROUX_THINNED_FIELD))
        return true;
    return (column->kind == ROUX_DATUM_INTEGER || column->kind == ROUX_DATUM_DOUBLE) &&
           roux_datum_real(column->min) >= 1 && isfinite(roux_datum_real(column->max));
}

/* A query works on every code, whether or not a row has it. */
static bool has_sound_codes(const RouxColumnView *view, const RouxColumnEntry *entry)
{
    const RouxBlockColumn *column = view->column;
    bool is_scaled = entry->flags & ROUX_COLUMN_DECIMAL;
    if (is_scaled ? column->kind != ROUX_DATUM_DOUBLE : entry->decimals > 0)
        return false;
    if (view->layout == ROUX_LAYOUT_STEPPED) {
        int64_t range, last;
        return is_scaled == (column->kind == ROUX_DATUM_DOUBLE) && view->step > 0 &&
               !__builtin_mul_overflow(view->n_codes - 1, view->step, &range) &&
               !__builtin_add_overflow(view->base, range, &last) &&
               view->base > -ROUX_MAX_STEPPED_MAGNITUDE && last < ROUX_MAX_STEPPED_MAGNITUDE &&
               (range > 0 || view->step == 1) && roux_column_word(entry, 0) == entry->min &&
               roux_column_word(entry, view->n_codes - 1) == entry->max;
    }
    for (size_t code = 0; view->layout == ROUX_LAYOUT_LISTED && code < view->n_codes; code++) {
        RouxDatum value = view->dictionary[code];
        if (!(roux_datum_has_bytes(value) ? is_sound(value) : is_within(column, value)))
            return false;
    }
    return true;
}

/* `taken` marks the rows in which the field has a value of another kind. */
static bool has_sound_rows(const RouxColumnView *view, size_t n_rows, bool *taken)
{
    size_t n_values = 0;
    for (size_t chunk = 0; chunk < roux_count_chunks(n_rows); chunk++, taken += ROUX_CHUNK_ROWS) {
        RouxDatum data[ROUX_CHUNK_ROWS];
        size_t n = roux_chunk_rows(n_rows, chunk);
        memset(data, 0, n * sizeof *data);
        roux_view_data(view, chunk, data);
        for (size_t i = 0; i < n; i++) {
            if (data[i].kind == ROUX_DATUM_NULL)
                continue;
            if (taken[i] || (view->layout == ROUX_LAYOUT_WIDE && !is_within(view->column, data[i])))
                return false;
            taken[i] = true;
            n_values++;
        }
    }
    return n_values == view->column->n_values;
}

bool roux_block_audit(const RouxBlock *block, RouxError **err)
{
    g_autoptr(RouxColumnView) view = roux_view_new();
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree bool *taken = g_new(bool, block->n_rows);
    for (size_t i = 0; i < roux_block_inside(block)->n_stored; i++) {
        const RouxBlockColumn *column = &block->columns[i];
        if (!roux_view_open(view, block, column, err))
            return false;
        bool starts_field = i == 0 || !g_str_equal(column->name, column[-1].name);
        if (starts_field)
            memset(taken, 0, block->n_rows * sizeof *taken);
        bool is_in_place =
            starts_field ? g_hash_table_add(names, (char *)column->name) &&
                               (i == block->n_columns || g_utf8_validate(column->name, -1, NULL))
                         : column->kind > column[-1].kind;
        if (!is_in_place || !has_sound_bounds(column) ||
            !has_sound_codes(view, roux_column_entry(block, column)) ||
            !has_sound_rows(view, block->n_rows, taken)) {
            g_autofree char *name = roux_excerpt(column->name, strlen(column->name));
            return roux_error_set(err, ROUX_ERROR_DATA,
                                  "column \"%s\" is not as the block's directory describes it",
                                  name);
        }
    }
    return true;
}
