/* Public files, as their publishers saved them. They are read in place, from $ROUX_TEST_DATA. */
#include "base/builder.h"
#include "base/reader.h"
#include "base/type.h"
#include "base/value.h"
#include "support/folder.h"

/* NULL, with the test skipped, if it is not there. */
static char *data_path(const char *name)
{
    const char *dir = g_getenv("ROUX_TEST_DATA");
    g_autofree char *path = dir ? g_canonicalize_filename(name, dir) : NULL;
    if (path && g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    g_test_skip_printf("$ROUX_TEST_DATA has no %s", name);
    return NULL;
}

static bool keep_batch(void *builder, const RouxBatch *batch, G_GNUC_UNUSED RouxError **err)
{
    roux_builder_append_batch(builder, batch);
    return true;
}

static RouxBuilder *load(Folder *folder, const char *path, const char *options,
                         const RouxSchema *types)
{
    RouxError *error = NULL;
    RouxReadRequest request = {folder_place(folder, path, options), .types = types};
    g_autoptr(RouxReader) reader = roux_conn_read(folder->conn, &request, &error);
    assert_no_error(error);
    RouxBuilder *table = roux_builder_new(reader->schema);
    g_assert_true(roux_reader_drain(reader, keep_batch, table, NULL));
    g_assert_nonnull(roux_builder_finish(table, NULL));
    return table;
}

static void assert_size(const RouxBuilder *table, size_t n_rows, size_t n_columns)
{
    g_assert_cmpuint(table->batch.n_rows, ==, n_rows);
    g_assert_cmpuint(table->schema->n_fields, ==, n_columns);
}

/* As "type value". */
static const char *cell(Folder *folder, const RouxBuilder *table, size_t row, const char *column)
{
    long index = roux_schema_find(table->schema, column);
    g_assert_cmpint(index, >=, 0);
    RouxValue value = roux_column_value(&table->batch.columns[index], row);
    GString *text = g_string_new(roux_type_name(value.type).text);
    roux_value_print(g_string_append_c(text, ' '), &value);
    g_ptr_array_add(folder->texts, text->str);
    return g_string_free(text, FALSE);
}

static void check_landings(Folder *folder, const char *path)
{
    g_autoptr(RouxBuilder) table = load(folder, path, NULL, NULL);
    assert_size(table, 20168, 14);
    g_assert_cmpstr(cell(folder, table, 0, "Aircraft Version"), ==, "text 30");
    g_assert_cmpstr(cell(folder, table, 0, "Total Landed Weight"), ==, "integer 4066000");
    g_assert_cmpstr(folder->notices->str, ==, "");
}

static void check_population(Folder *folder, const char *path)
{
    g_autoptr(RouxBuilder) table = load(folder, path, NULL, NULL);
    assert_size(table, 264, 62);
    size_t row = 0;
    while (row < 263 && strcmp(cell(folder, table, row, "Country Name"), "text World") != 0)
        row++;
    g_assert_cmpstr(cell(folder, table, row, "2016"), ==, "integer 7442135578");
    g_assert_nonnull(strstr(folder->notices->str, "skip_rows = 4"));
}

static void check_temperatures(Folder *folder, const char *path)
{
    g_autoptr(RouxBuilder) table = load(folder, path, NULL, NULL);
    assert_size(table, 138, 19);
    g_assert_cmpstr(cell(folder, table, 0, "Jan"), ==, "double -0.31");
    g_assert_nonnull(strstr(folder->notices->str, "null_values"));
    g_assert_nonnull(strstr(folder->notices->str, "\"***\""));
    g_autoptr(RouxBuilder) told = load(folder, path, "{'null_values':'***'}", NULL);
    for (size_t i = 1; i < told->schema->n_fields; i++)
        g_assert_cmpint(told->schema->fields[i].type.kind, ==, ROUX_DOUBLE);
}

static void check_hospitals(Folder *folder, const char *path)
{
    g_autoptr(RouxBuilder) table = load(folder, path, NULL, NULL);
    assert_size(table, 5432, 11);
    int n_zeros = 0;
    for (size_t row = 0; row < table->batch.n_rows; row++)
        n_zeros += g_str_has_prefix(cell(folder, table, row, "ZIP Code"), "text 0");
    g_assert_cmpint(n_zeros, ==, 355);
}

static void check_banks(Folder *folder, const char *path)
{
    assert_folder_reads(folder, path, (ReadCase){.said = "encoding"});
    g_autoptr(RouxBuilder) table =
        load(folder, path, "{'encoding':'cp1252','date_format':'%d-%b-%y'}", NULL);
    assert_size(table, 566, 7);
    g_assert_cmpstr(table->schema->fields[0].name, ==, "Bank Name");
    g_assert_cmpstr(cell(folder, table, 0, "Closing Date"), ==, "date 2023-05-01");
}

static void check_constituencies(Folder *folder, const char *path)
{
    g_autoptr(RouxBuilder) table =
        load(folder, path, "{'encoding':'cp1252','skip_rows':8,'null_values':'.'}", NULL);
    assert_size(table, 316, 52);
    g_assert_cmpstr(cell(folder, table, 0, table->schema->fields[4].name), ==, "double 2128.1");
}

static void check_twin(Folder *folder, const char *path, const char *twin_path)
{
    g_autoptr(json_t) twin = json_load_file(twin_path, 0, NULL);
    g_autoptr(RouxSchema) texts = roux_schema_new();
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (json_array_get(twin, 0), key, value)
        roux_schema_add(texts, key, roux_type(ROUX_TEXT));
    g_autoptr(RouxBuilder) table = load(folder, path, NULL, texts);
    assert_size(table, json_array_size(twin), texts->n_fields);
    for (size_t row = 0; row < table->batch.n_rows; row++) {
        json_object_foreach (json_array_get(twin, row), key, value)
            g_assert_cmpstr(cell(folder, table, row, key) + strlen("text "), ==,
                            json_string_value(value));
    }
}

static void check_spectrum(Folder *folder, const char *path)
{
    g_autofree char *csvs = g_build_filename(path, "csvs", NULL);
    g_autoptr(GDir) dir = g_dir_open(csvs, 0, NULL);
    int n_files = 0;
    for (const char *name = NULL; (name = g_dir_read_name(dir)); n_files++) {
        g_autofree char *file = g_build_filename(csvs, name, NULL);
        g_autofree char *twin =
            g_strdup_printf("%s/json/%.*s.json", path, (int)strcspn(name, "."), name);
        check_twin(folder, file, twin);
    }
    g_assert_cmpint(n_files, >, 0);
}

typedef struct {
    const char *name;
    void (*check)(Folder *, const char *path);
} RealFile;

static void test_real_file(const void *data)
{
    const RealFile *file = data;
    g_autofree char *path = data_path(file->name);
    g_autoptr(Folder) folder = folder_new();
    if (path)
        file->check(folder, path);
}

int main(int argc, char **argv)
{
    static const RealFile files[] = {
        {"sfo/landings_200507_201709.csv", check_landings},
        {"wild/worldbank_population.csv", check_population},
        {"wild/nasa_gistemp.csv", check_temperatures},
        {"wild/cms_hospitals.csv", check_hospitals},
        {"wild/fdic_banklist.csv", check_banks},
        {"wild/de_btw17_strukturdaten.csv", check_constituencies},
        {"csv-spectrum", check_spectrum},
    };
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *name = g_strconcat("/real/", files[i].name, NULL);
        g_test_add_data_func(name, &files[i], test_real_file);
    }
    return g_test_run();
}
