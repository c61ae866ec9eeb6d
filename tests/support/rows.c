#include "rows.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>

#include "base/builder.h"
#include "base/reader.h"
#include "base/spool.h"
#include "base/type.h"
#include "base/value.h"

static RouxSchema *schema_from_text(const char *header)
{
    RouxSchema *schema = roux_schema_new();
    g_auto(GStrv) fields = g_strsplit(header, "|", -1);
    for (char **field = fields; *field; field++) {
        char *colon = strrchr(*field, ':');
        RouxType type;
        g_assert_nonnull(colon);
        *colon = '\0';
        g_assert_true(roux_type_parse(colon + 1, &type, NULL));
        roux_schema_add(schema, *field, type);
    }
    return schema;
}

static void append_line(RouxBuilder *builder, const char *line)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (size_t i = 0; i < builder->schema->n_fields; i++) {
        RouxValue value = roux_value_text(line, strcspn(line, "|"));
        RouxError *error = NULL;
        line += value.text.length;
        g_assert_cmpint(*line, ==, i + 1 < builder->schema->n_fields ? '|' : '\0');
        line++;
        value.is_null = value.text.length == 4 && g_str_has_prefix(value.text.bytes, "NULL");
        roux_value_cast(&value, builder->columns[i].type, scratch, &value, &error);
        assert_no_error(error);
        roux_append_value(&builder->columns[i], &value);
    }
}

RouxReader *rows_from_text(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(RouxSchema) schema = schema_from_text(lines[0]);
    g_autoptr(RouxBuilder) builder = roux_builder_new(schema);
    for (size_t i = 1; lines[i] && (lines[i + 1] || *lines[i]); i++)
        append_line(builder, lines[i]);
    RouxSpool *spool = roux_spool_new(schema);
    g_assert_true(roux_spool_add(spool, roux_builder_finish(builder, NULL), NULL));
    return roux_spool_read_take(spool);
}

static bool print_batch(void *out, const RouxBatch *batch, RouxError **err)
{
    (void)err;
    for (size_t row = 0; row < batch->n_rows; row++) {
        for (size_t i = 0; i < batch->schema->n_fields; i++) {
            RouxValue value = roux_column_value(&batch->columns[i], row);
            g_string_append_printf(out, "%s%s", i ? "|" : "", value.is_null ? "NULL" : "");
            roux_value_print(out, &value);
        }
        g_string_append(out, "\n");
    }
    return true;
}

char *rows_to_text_take(RouxReader *reader, RouxError **err)
{
    g_autoptr(RouxReader) settled = roux_reader_settle_take(reader, NULL, err);
    if (!settled)
        return NULL;
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < settled->schema->n_fields; i++) {
        const RouxField *field = &settled->schema->fields[i];
        g_string_append_printf(out, "%s%s:%s", i ? "|" : "", field->name,
                               roux_type_name(field->type).text);
    }
    g_string_append(out, "\n");
    bool failed = !roux_reader_drain(settled, print_batch, out, err);
    return g_string_free(out, failed);
}

void assert_no_error(const RouxError *error)
{
    if (error)
        g_error("unexpected error: %s", roux_error_format(error));
}

void assert_error(RouxError **err, RouxErrorCode code, const char *fragment)
{
    if (!*err)
        g_error("no error, where one was expected with: %s", fragment);
    g_autofree char *report = roux_error_format(*err);
    if ((*err)->code != code || !strstr(report, fragment))
        g_error("expected error %d with: %s\ngot error %d: %s", code, fragment, (*err)->code,
                report);
    g_clear_pointer(err, roux_error_free);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_tree(int exit_status, void *path)
{
    (void)exit_status;
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_free(path);
}

const char *scratch_dir(void)
{
    char *path = g_dir_make_tmp("roux-test-XXXXXX", NULL);
    g_assert_nonnull(path);
    on_exit(remove_tree, path);
    return path;
}
