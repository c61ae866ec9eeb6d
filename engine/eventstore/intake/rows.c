#include "eventstore/intake/rows.h"

#include <math.h>
#include <string.h>

#include "base/render.h"
#include "base/value.h"
#include "eventstore/intake/json_line.h"

enum { N_TRACE_COLUMNS = 2 };

typedef struct {
    GStringChunk *texts;
    GString *scratch;
} Printed;

/* Only an event's own time is stored as one, so any other is kept as text. */
static RouxDatum printed(const RouxValue *value, Printed *room)
{
    GString *text = g_string_truncate(room->scratch, 0);
    roux_value_print(text, value);
    return roux_datum_keep(roux_datum_bytes(ROUX_DATUM_TEXT, text->str, text->len), room->texts);
}

static RouxDatum datum_of(RouxValue value, Printed *room)
{
    if (value.is_null || (value.type.kind == ROUX_TEXT && value.text.length == 0))
        return (RouxDatum){0};
    switch (value.type.kind) {
    case ROUX_BOOLEAN:
        return roux_datum_i64(ROUX_DATUM_BOOLEAN, value.i64);
    case ROUX_INTEGER:
        return roux_datum_i64(ROUX_DATUM_INTEGER, value.i64);
    case ROUX_DOUBLE:
        return isfinite(value.f64) ? roux_datum_f64(value.f64) : printed(&value, room);
    case ROUX_DECIMAL:
        return roux_datum_of_numeral(value.text.bytes, value.text.length);
    case ROUX_TEXT:
        return roux_datum_bytes(ROUX_DATUM_TEXT, value.text.bytes, value.text.length);
    default:
        return printed(&value, room);
    }
}

static void reject(RouxPacker *packer, const RouxBatch *fields, size_t row, int64_t line,
                   const RouxError *fault)
{
    g_autoptr(GString) text = g_string_new(NULL);
    roux_render_csv_row(text, fields, row, (RouxCsvStyle){',', '"'});
    roux_packer_reject(packer, line, fault->message, text->str, text->len - 1);
}

void roux_pack_rows(RouxPacker *packer, const RouxBatch *batch, const bool *wanted, bool is_traced,
                    int64_t n_before)
{
    size_t n = batch->schema->n_fields - (is_traced ? N_TRACE_COLUMNS : 0);
    RouxBatch fields = {&(RouxSchema){n, batch->schema->fields}, batch->n_rows, batch->columns};
    g_autoptr(GStringChunk) texts = g_string_chunk_new(BUFSIZ);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autofree RouxMember *members = g_new(RouxMember, n);
    for (size_t i = 0; i < n; i++) {
        members[i].name = batch->schema->fields[i].name;
        members[i].name_length = strlen(members[i].name);
    }
    for (size_t row = 0; row < batch->n_rows; row++) {
        if (wanted && !wanted[row])
            continue;
        for (size_t i = 0; i < n; i++)
            members[i].value =
                datum_of(roux_column_value(&batch->columns[i], row), &(Printed){texts, scratch});
        int64_t line = is_traced ? batch->columns[n + 1].i64[row] : n_before + (int64_t)row + 1;
        g_autoptr(RouxError) fault = NULL;
        if (!roux_packer_add(packer, members, n, line, &fault))
            reject(packer, &fields, row, line, fault);
    }
}
