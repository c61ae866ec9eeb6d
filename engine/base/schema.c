#include <string.h>

#include "base/suggest.h"
#include "base/text.h"
#include "base/type.h"

RouxSchema *roux_schema_new(void)
{
    return g_new0(RouxSchema, 1);
}

RouxSchema *roux_schema_copy(const RouxSchema *schema)
{
    RouxSchema *copy = roux_schema_new();
    for (size_t i = 0; i < schema->n_fields; i++) {
        const RouxField *field = &schema->fields[i];
        roux_schema_add(copy, field->name, field->type)->inferred = field->inferred;
    }
    return copy;
}

RouxField *roux_schema_add(RouxSchema *schema, const char *name, RouxType type)
{
    size_t n = schema->n_fields++;
    if ((n & (n - 1)) == 0) /* the capacity is the next power of two */
        schema->fields = g_renew(RouxField, schema->fields, MAX(2 * n, 1));
    schema->fields[n] = (RouxField){.name = g_strdup(name), .type = type};
    return &schema->fields[n];
}

long roux_schema_find(const RouxSchema *schema, const char *name)
{
    for (size_t i = 0; i < schema->n_fields; i++)
        if (strcmp(schema->fields[i].name, name) == 0)
            return (long)i;
    g_autofree char *wanted = roux_fold_case(name);
    for (size_t i = 0; i < schema->n_fields; i++) {
        g_autofree char *folded = roux_fold_case(schema->fields[i].name);
        if (strcmp(folded, wanted) == 0)
            return (long)i;
    }
    return -1;
}

long roux_schema_require(const RouxSchema *schema, const char *name, RouxError **err)
{
    long index = roux_schema_find(schema, name);
    if (index < 0) {
        g_autofree const char **names = g_new(const char *, schema->n_fields);
        for (size_t i = 0; i < schema->n_fields; i++)
            names[i] = schema->fields[i].name;
        roux_error_set(err, ROUX_ERROR_DATA, "there is no column \"%s\"", name);
        roux_error_suggest(err, name, names, schema->n_fields);
    }
    return index;
}

void roux_schema_free(RouxSchema *schema)
{
    if (!schema)
        return;
    for (size_t i = 0; i < schema->n_fields; i++)
        g_free(schema->fields[i].name);
    g_free(schema->fields);
    g_free(schema);
}

json_t *roux_schema_to_json(const RouxSchema *schema)
{
    json_t *fields = json_array();
    for (size_t i = 0; i < schema->n_fields; i++) {
        const RouxField *field = &schema->fields[i];
        json_array_append_new(fields, json_pack("{ss ss}", "name", field->name, "type",
                                                roux_type_name(field->type).text));
    }
    return fields;
}

RouxSchema *roux_schema_from_json(const json_t *fields, RouxError **err)
{
    g_autoptr(RouxSchema) schema = roux_schema_new();
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const char *name, *type_name;
        RouxType type;
        if (json_unpack(json_array_get(fields, i), "{ss ss}", "name", &name, "type", &type_name)) {
            roux_error_set(err, ROUX_ERROR_USAGE, "column %zu needs a name and a type", i + 1);
            return NULL;
        }
        if (!roux_type_parse(type_name, &type, err))
            return NULL;
        roux_schema_add(schema, name, type);
    }
    return g_steal_pointer(&schema);
}

RouxSchema *roux_schema_declare(const RouxSchema *schema, const RouxSchema *declared,
                                RouxError **err)
{
    g_autoptr(RouxSchema) result = roux_schema_copy(schema);
    for (size_t i = 0; declared && i < declared->n_fields; i++) {
        long index = roux_schema_require(schema, declared->fields[i].name, err);
        if (index < 0) {
            roux_error_wrap(err, "cannot apply \"types\"");
            return NULL;
        }
        result->fields[index].type = declared->fields[i].type;
        result->fields[index].inferred = false;
    }
    return g_steal_pointer(&result);
}

bool roux_schema_check_distinct(const RouxSchema *schema, RouxError **err)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < schema->n_fields; i++) {
        const char *name = schema->fields[i].name;
        if (!g_hash_table_add(seen, g_ascii_strdown(name, -1))) {
            roux_error_set(err, ROUX_ERROR_DATA, "two columns are named \"%s\"", name);
            return roux_error_hint(err, "Give one of them another name; case alone is not enough.");
        }
    }
    return true;
}
