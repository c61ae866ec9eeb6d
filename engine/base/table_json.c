#include "base/table_json.h"

#include "base/type.h"
#include "base/value.h"

static json_t *cell_to_json(const RouxValue *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    roux_value_print(text, value);
    json_t *cell = value->is_null ? NULL : json_stringn(text->str, text->len);
    return cell ? cell : json_null();
}

void roux_table_to_json(json_t *object, const RouxBatch *batch, size_t n_rows)
{
    json_t *rows = json_array();
    for (size_t row = 0; row < MIN(n_rows, batch->n_rows); row++) {
        json_t *cells = json_array();
        for (size_t i = 0; i < batch->schema->n_fields; i++) {
            RouxValue value = roux_column_value(&batch->columns[i], row);
            json_array_append_new(cells, cell_to_json(&value));
        }
        json_array_append_new(rows, cells);
    }
    json_object_set_new(object, "types", roux_schema_to_json(batch->schema));
    json_object_set_new(object, "rows", rows);
}

RouxBuilder *roux_table_from_json(const json_t *object, RouxError **err)
{
    g_autoptr(RouxSchema) schema = roux_schema_from_json(json_object_get(object, "types"), err);
    if (!schema)
        return NULL;
    g_autoptr(RouxBuilder) builder = roux_builder_new(schema);
    g_autoptr(GString) scratch = g_string_new(NULL);
    const json_t *rows = json_object_get(object, "rows");
    for (size_t row = 0; row < json_array_size(rows); row++) {
        for (size_t i = 0; i < schema->n_fields; i++) {
            const json_t *cell = json_array_get(json_array_get(rows, row), i);
            RouxValue value = roux_value_text(json_string_value(cell), json_string_length(cell));
            value.is_null = !json_is_string(cell);
            if (!roux_value_cast(&value, schema->fields[i].type, scratch, &value, err))
                return NULL;
            roux_append_value(&builder->columns[i], &value);
        }
    }
    return roux_builder_finish(builder, err) ? g_steal_pointer(&builder) : NULL;
}
