#include "build/offenders.h"

#include <unistd.h>

#include "base/type.h"
#include "base/value.h"

static json_t *cell_to_json(const RouxValue *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    roux_value_print(text, value);
    json_t *cell = value->is_null ? NULL : json_stringn(text->str, text->len);
    return cell ? cell : json_null();
}

json_t *roux_offenders_entry(const char *check, const RouxFinding *finding)
{
    json_t *entry = json_pack("{ss ss}", "check", check, "message", finding->fault);
    if (!finding->rows)
        return entry;
    const RouxBatch *batch = &finding->rows->batch;
    json_t *rows = json_array();
    for (size_t row = 0; row < batch->n_rows; row++) {
        json_t *cells = json_array();
        for (size_t i = 0; i < batch->schema->n_fields; i++) {
            RouxValue value = roux_column_value(&batch->columns[i], row);
            json_array_append_new(cells, cell_to_json(&value));
        }
        json_array_append_new(rows, cells);
    }
    json_object_set_new(entry, "types", roux_schema_to_json(batch->schema));
    json_object_set_new(entry, "rows", rows);
    return entry;
}

static char *path_of(const char *state_dir, const char *output)
{
    return g_strdup_printf("%s/checks/%s.json", state_dir, output);
}

bool roux_offenders_save(const char *state_dir, const char *output, const json_t *entries,
                         RouxError **err)
{
    g_autofree char *path = path_of(state_dir, output);
    if (json_array_size(entries) == 0) {
        unlink(path);
        return true;
    }
    g_autofree char *dir = g_path_get_dirname(path);
    g_autofree char *text = json_dumps(entries, JSON_COMPACT);
    GError *error = NULL;
    if (g_mkdir_with_parents(dir, 0777) != 0)
        return roux_error_errno(err, "cannot make %s", dir);
    return g_file_set_contents(path, text, -1, &error) ||
           roux_error_take_glib(err, ROUX_ERROR_IO, error);
}

json_t *roux_offenders_load(const char *state_dir, const char *output)
{
    g_autofree char *path = path_of(state_dir, output);
    json_t *entries = json_load_file(path, JSON_ALLOW_NUL, NULL);
    return entries ? entries : json_array();
}

RouxBuilder *roux_offenders_rows(const json_t *entry, RouxError **err)
{
    g_autoptr(RouxSchema) schema = roux_schema_from_json(json_object_get(entry, "types"), err);
    if (!schema)
        return NULL;
    g_autoptr(RouxBuilder) builder = roux_builder_new(schema);
    g_autoptr(GString) scratch = g_string_new(NULL);
    const json_t *rows = json_object_get(entry, "rows");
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
