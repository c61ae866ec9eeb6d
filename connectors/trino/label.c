#include "connectors/trino/label.h"

#include "connectors/trino/conn.h"

char *roux_trino_label_write(const char *output, const char *mark, const RouxSchema *schema)
{
    json_t *spellings = json_array();
    for (size_t i = 0; i < schema->n_fields; i++) {
        g_autofree char *folded = roux_trino_fold(schema->fields[i].name);
        if (!g_str_equal(folded, schema->fields[i].name))
            json_array_append_new(spellings, json_string(schema->fields[i].name));
    }
    g_autoptr(json_t) label =
        json_pack("{ss ss so}", "roux_output", output, "mark", mark, "spellings", spellings);
    return json_dumps(label, JSON_COMPACT);
}

RouxTrinoLabel roux_trino_label_read(const json_t *comments, const char *table)
{
    const char *comment = roux_options_text(comments, table, "");
    g_autoptr(json_t) stored = json_loads(comment, 0, NULL);
    const char *output, *mark;
    json_t *spellings;
    if (json_unpack(stored, "{ss ss so}", "roux_output", &output, "mark", &mark, "spellings",
                    &spellings) != 0)
        return (RouxTrinoLabel){0};

    json_t *by_name = json_object();
    for (size_t i = 0; i < json_array_size(spellings); i++) {
        json_t *spelling = json_array_get(spellings, i);
        g_autofree char *folded =
            json_is_string(spelling) ? roux_trino_fold(json_string_value(spelling)) : NULL;
        json_object_set(by_name, folded, spelling);
    }
    json_object_set_new(stored, "spellings", by_name);
    return (RouxTrinoLabel){g_steal_pointer(&stored), output, mark};
}

const char *roux_trino_label_spell(const RouxTrinoLabel *label, const char *name)
{
    return roux_options_text(json_object_get(label->document, "spellings"), name, NULL);
}

void roux_trino_label_clear(RouxTrinoLabel *label)
{
    json_decref(label->document);
}
