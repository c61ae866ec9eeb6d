#include "connectors/postgres/decode.h"

#include "base/calendar.h"
#include "base/number.h"
#include "base/text.h"
#include "base/type.h"

/* From pg_type. The server describes a domain by its base type. */
enum {
    OID_BOOL = 16,
    OID_BYTEA = 17,
    OID_INT8 = 20,
    OID_INT2 = 21,
    OID_INT4 = 23,
    OID_FLOAT4 = 700,
    OID_FLOAT8 = 701,
    OID_DATE = 1082,
    OID_TIMESTAMP = 1114,
    OID_TIMESTAMPTZ = 1184,
    OID_NUMERIC = 1700,
};

static RouxKind kind_of(Oid type)
{
    switch (type) {
    case OID_BOOL:
        return ROUX_BOOLEAN;
    case OID_INT2:
    case OID_INT4:
    case OID_INT8:
        return ROUX_INTEGER;
    case OID_FLOAT4:
    case OID_FLOAT8:
        return ROUX_DOUBLE;
    case OID_NUMERIC:
        return ROUX_DECIMAL;
    case OID_DATE:
        return ROUX_DATE;
    case OID_TIMESTAMP:
        return ROUX_TIMESTAMP;
    case OID_TIMESTAMPTZ:
        return ROUX_TIMESTAMPTZ;
    case OID_BYTEA:
        return ROUX_BLOB;
    default:
        return ROUX_TEXT;
    }
}

static void apply_numeric_modifier(RouxField *field, int modifier)
{
    int packed = modifier - 4;
    int precision = packed >= 0 ? packed >> 16 : 0;
    int scale = packed & 0x7ff; /* a negative one comes out above any precision */
    field->inferred = precision == 0 || scale > precision;
    field->type = field->inferred ? roux_type_decimal_for(1, 0)
                                  : (RouxType){ROUX_DECIMAL, (int16_t)precision, (int16_t)scale};
}

RouxSchema *roux_pg_result_schema(const PGresult *result)
{
    RouxSchema *schema = roux_schema_new();
    for (int i = 0; i < PQnfields(result); i++) {
        RouxKind kind = kind_of(PQftype(result, i));
        RouxField *field = roux_schema_add(schema, PQfname(result, i), roux_type(kind));
        if (kind == ROUX_DECIMAL)
            apply_numeric_modifier(field, PQfmod(result, i));
    }
    return schema;
}

bool roux_pg_infer_decimal(const char *column, int whole_digits, int scale, RouxType *type,
                           RouxError **err)
{
    if (whole_digits + scale > ROUX_MAX_DECIMAL_DIGITS) {
        roux_error_set(err, ROUX_ERROR_LIMIT,
                       "column \"%s\" needs %d digits, but a decimal has at most %d", column,
                       whole_digits + scale, ROUX_MAX_DECIMAL_DIGITS);
        return roux_error_hint(err, "Round it, or cast it to text, in the query.");
    }
    *type = roux_type_decimal_for(whole_digits, scale);
    return true;
}

/* Values */

/* Turns \x6869 into its bytes, in place. */
static bool decode_hex(char *text, size_t length, size_t *n_bytes)
{
    if (!g_str_has_prefix(text, "\\x"))
        return false;
    *n_bytes = length / 2 - 1;
    for (size_t i = 0; i < *n_bytes; i++)
        text[i] = (char)(g_ascii_xdigit_value(text[2 * i + 2]) * 16 +
                         g_ascii_xdigit_value(text[2 * i + 3]));
    return true;
}

static bool decode_value(RouxColumnBuilder *column, char *text, size_t length)
{
    RouxValue value = {0};
    switch (column->type.kind) {
    case ROUX_BOOLEAN:
        value.i64 = *text == 't';
        break;
    case ROUX_INTEGER:
        if (!roux_integer_parse(text, length, &value.i64))
            return false;
        break;
    case ROUX_DOUBLE:
        if (!roux_double_parse(text, length, &value.f64))
            return false;
        break;
    case ROUX_DATE:
    case ROUX_TIMESTAMP:
    case ROUX_TIMESTAMPTZ:
        if (!roux_time_parse(text, length, &value))
            return false;
        break;
    case ROUX_DECIMAL:
        if (!g_ascii_isdigit(text[length - 1]))
            return false;
        break;
    case ROUX_BLOB:
        if (!decode_hex(text, length, &length))
            return false;
        break;
    case ROUX_TEXT:
        break;
    }
    if (roux_kind_has_bytes(column->type.kind))
        roux_append_bytes(column, text, length);
    else
        roux_append_i64(column, value.i64); /* a double by its bits */
    return true;
}

static bool report_unfit(const RouxField *field, const char *text, RouxError **err)
{
    g_autofree char *shown = roux_excerpt(text, strlen(text));
    RouxKind kind = field->type.kind;
    bool is_time = kind == ROUX_DATE || kind == ROUX_TIMESTAMP || kind == ROUX_TIMESTAMPTZ;
    roux_error_set(err, ROUX_ERROR_DATA, "column \"%s\" holds %s, which is not a %s%s", field->name,
                   shown, kind == ROUX_DECIMAL ? "decimal" : roux_type_name(field->type).text,
                   is_time ? " in the years 1 to 9999" : "");
    return roux_error_hint(err, "In the query, replace such values or cast the column to text.");
}

bool roux_pg_decode_row(RouxBuilder *builder, const PGresult *result, RouxError **err)
{
    for (int i = 0; i < (int)builder->schema->n_fields; i++) {
        RouxColumnBuilder *column = &builder->columns[i];
        char *text = PQgetvalue(result, 0, i);
        if (!*text && PQgetisnull(result, 0, i))
            roux_append_null(column);
        else if (!decode_value(column, text, (size_t)PQgetlength(result, 0, i)))
            return report_unfit(&builder->schema->fields[i], text, err);
    }
    return true;
}

/* Numerics without a precision, in which each value has a scale of its own */

typedef struct {
    int whole_digits, least_scale, most_scale;
} Digits;

static Digits measure_digits(const RouxColumn *column, size_t n_rows)
{
    Digits digits = {.least_scale = INT_MAX};
    for (size_t row = 0; row < n_rows; row++) {
        RouxValue value = roux_column_value(column, row);
        if (value.is_null)
            continue;
        const char *start = value.text.bytes;
        const char *end = start + value.text.length;
        const char *point = memchr(start, '.', value.text.length);
        int whole_digits = (int)((point ? point : end) - start) - (*start == '-');
        int scale = point ? (int)(end - point) - 1 : 0;
        digits.whole_digits = MAX(digits.whole_digits, whole_digits);
        digits.least_scale = MIN(digits.least_scale, scale);
        digits.most_scale = MAX(digits.most_scale, scale);
    }
    return digits;
}

/* Replaces column `index` by one whose values are all padded to its type's scale. */
static void pad_scales(RouxBuilder *builder, size_t index, const RouxBatch *batch)
{
    RouxColumnBuilder *column = &builder->columns[index];
    RouxField field = {.name = builder->schema->fields[index].name, .type = column->type};
    g_autoptr(RouxBuilder) spare = roux_builder_new(&(RouxSchema){1, &field});
    g_autoptr(GString) padded = g_string_new(NULL);
    for (size_t row = 0; row < batch->n_rows; row++) {
        RouxValue value = roux_column_value(&batch->columns[index], row);
        if (value.is_null) {
            roux_append_null(spare->columns);
            continue;
        }
        g_string_truncate(padded, 0);
        roux_decimal_print(padded, value.text.bytes, value.text.length, field.type, false);
        roux_append_bytes(spare->columns, padded->str, padded->len);
    }
    RouxColumnBuilder ragged = *column;
    *column = *spare->columns;
    *spare->columns = ragged;
}

const RouxBatch *roux_pg_decode_finish(RouxBuilder *builder, RouxError **err)
{
    const RouxBatch *batch = roux_builder_finish(builder, err);
    for (size_t i = 0; batch && i < builder->schema->n_fields; i++) {
        const RouxField *field = &builder->schema->fields[i];
        if (!field->inferred)
            continue;
        Digits digits = measure_digits(&batch->columns[i], batch->n_rows);
        if (!roux_pg_infer_decimal(field->name, digits.whole_digits, digits.most_scale,
                                   &builder->columns[i].type, err))
            return NULL;
        if (digits.least_scale < digits.most_scale)
            pad_scales(builder, i, batch);
    }
    return batch ? roux_builder_finish(builder, err) : NULL;
}
