#include "eventstore/archive/fetched.h"

#include "base/text.h"
#include "eventstore/store/stored.h"

enum { USUAL_MAX_EVENTS = 10000000, MAX_MB = 1024 };

RouxFetched roux_fetched_new(void)
{
    const char *setting = g_getenv("ROUX_ARCHIVE_MAX_ROWS");
    guint64 max_events = USUAL_MAX_EVENTS;
    if (setting)
        g_ascii_string_to_unsigned(setting, 10, 1, UINT32_MAX, &max_events, NULL);
    return (RouxFetched){g_ptr_array_new_with_free_func(roux_stored_unref),
                         .max_events = max_events,
                         roux_draft_new(),
                         g_array_new(false, false, sizeof(RouxFieldValue)),
                         g_string_chunk_new(4096),
                         g_string_new(NULL)};
}

void roux_fetched_clear(RouxFetched *self)
{
    g_ptr_array_unref(self->blocks);
    roux_draft_free(self->draft);
    g_array_unref(self->event);
    g_string_chunk_free(self->lists);
    g_string_free(self->scratch, true);
}

bool roux_fetched_read(RouxFetched *self, const RouxColumn *column, size_t row, RouxHeld held,
                       RouxDatum *datum, RouxError **err)
{
    if (!roux_held_datum(roux_column_value(column, row), held, self->scratch, datum, err))
        return false;
    if (datum->kind == ROUX_DATUM_LIST)
        *datum = roux_datum_keep(*datum, self->lists);
    return true;
}

void roux_fetched_put(RouxFetched *self, const char *field, RouxDatum value)
{
    if (!value.kind)
        return;
    value.kind = g_str_equal(field, ROUX_TIME_FIELD) ? ROUX_DATUM_TIME : value.kind;
    RouxFieldValue put = {roux_draft_field(self->draft, field, strlen(field)), value};
    g_array_append_val(self->event, put);
}

/* The draft would take neither, and only an edit of the table can bring them about. */
static bool check_event(const RouxFetched *self, RouxError **err)
{
    const RouxFieldValue *values = (const RouxFieldValue *)self->event->data;
    bool is_sound = self->event->len && values->value.kind == ROUX_DATUM_TIME;
    for (size_t i = 1; is_sound && i < self->event->len; i++)
        is_sound = values[i].field != values[i - 1].field;
    return is_sound ||
           roux_error_set(err, ROUX_ERROR_DATA,
                          "a row has no " ROUX_ARCHIVE_TIME ", or two values for a field");
}

bool roux_fetched_end_event(RouxFetched *self, RouxError **err)
{
    if (++self->n_events > self->max_events) {
        g_autofree char *most = roux_count_of((int64_t)self->max_events, "row", "rows");
        return roux_error_set(err, ROUX_ERROR_LIMIT, "it would have to send more than %s", most);
    }
    if (!check_event(self, err))
        return false;
    roux_draft_add(self->draft, (const RouxFieldValue *)self->event->data, self->event->len);
    g_array_set_size(self->event, 0);
    return !roux_draft_is_full(self->draft) || roux_fetched_flush(self, err);
}

bool roux_fetched_flush(RouxFetched *self, RouxError **err)
{
    if (!roux_draft_rows(self->draft))
        return true;
    RouxStoredBlock *block = roux_stored_from_draft(self->draft, err);
    if (!block)
        return false;
    g_ptr_array_add(self->blocks, block);
    self->n_bytes += block->info.n_bytes;
    return self->n_bytes >> 20 < MAX_MB ||
           roux_error_set(err, ROUX_ERROR_LIMIT, "it would have to send more than %d MB", MAX_MB);
}
