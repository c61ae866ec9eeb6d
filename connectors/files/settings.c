#include "connectors/files/settings.h"

#include <string.h>

#include "base/date_format.h"
#include "base/options.h"

const RouxOptionSpec roux_file_options[] = {
    {"format", ROUX_OPTION_TEXT, false},
    {"delimiter", ROUX_OPTION_TEXT, false},
    {"quote", ROUX_OPTION_TEXT, false},
    {"encoding", ROUX_OPTION_TEXT, false},
    {"skip_rows", ROUX_OPTION_INTEGER, false},
    {"header", ROUX_OPTION_BOOLEAN, false},
    {"decimal", ROUX_OPTION_TEXT, false},
    {"thousands", ROUX_OPTION_TEXT, false},
    {"date_format", ROUX_OPTION_TEXT, false},
    {"null_values", ROUX_OPTION_TEXTS, false},
    {"trim", ROUX_OPTION_BOOLEAN, false},
    {"types", ROUX_OPTION_TYPES, false},
    {"max_rejects", ROUX_OPTION_INTEGER, false},
    {"file_column", ROUX_OPTION_TEXT, false},
    {"bom", ROUX_OPTION_BOOLEAN, false},
    {"escape_formulas", ROUX_OPTION_BOOLEAN, false},
    {0},
};

static bool find_format(const char *name, RouxFileFormat *format)
{
    static const struct {
        const char *name;
        RouxFileFormat format;
    } formats[] = {
        {"csv", ROUX_FILE_CSV},          {"txt", ROUX_FILE_CSV},           {"tsv", ROUX_FILE_TSV},
        {"jsonl", ROUX_FILE_JSON_LINES}, {"ndjson", ROUX_FILE_JSON_LINES},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_ascii_strcasecmp(name, formats[i].name) == 0) {
            *format = formats[i].format;
            return true;
        }
    }
    return false;
}

bool roux_file_is_gzip(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && g_ascii_strcasecmp(extension, ".gz") == 0;
}

bool roux_file_format(const RouxOptions *options, const char *path, RouxFileFormat *format,
                      RouxError **err)
{
    const char *name = roux_options_text(options, "format", NULL);
    if (name) {
        if (find_format(name, format))
            return true;
        roux_error_set(err, ROUX_ERROR_USAGE, "unknown format \"%s\"", name);
        return roux_error_hint(err, "The formats are csv, tsv and jsonl.");
    }
    g_autofree char *unzipped = g_strdup(path);
    if (roux_file_is_gzip(path))
        unzipped[strlen(path) - strlen(".gz")] = '\0';
    const char *extension = strrchr(unzipped, '.');
    if (extension && find_format(extension + 1, format))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "the name of \"%s\" does not tell its format", path);
    return roux_error_hint(
        err, "Roux knows .csv, .tsv, .txt, .jsonl and .ndjson, each also with "
             ".gz. If the file is one of these, set the format option to csv, tsv or jsonl: add "
             "format = \"jsonl\" to its dataset, or on the command line --option format=jsonl.");
}

/* Leaves `*mark` as it is when the option is not set. */
static bool read_mark(const RouxOptions *options, const char *name, char *mark, RouxError **err)
{
    const char *text = roux_options_text(options, name, NULL);
    if (!text)
        return true;
    if (strcmp(text, "\\t") == 0) /* as a shell passes it */
        text = "\t";
    if (strlen(text) > 1 || (guchar)text[0] > 127 || text[0] == '\n' || text[0] == '\r')
        return roux_error_set(err, ROUX_ERROR_USAGE, "%s must be one ASCII character", name);
    *mark = text[0];
    return true;
}

static bool read_marks(RouxFileSettings *settings, RouxError **err)
{
    const RouxOptions *options = settings->options;
    settings->delimiter = settings->format == ROUX_FILE_TSV ? '\t' : ',';
    settings->has_delimiter = json_object_get(options, "delimiter") != NULL;
    settings->quote = '"';
    if (!read_mark(options, "delimiter", &settings->delimiter, err) ||
        !read_mark(options, "quote", &settings->quote, err))
        return false;
    if (!settings->delimiter)
        return roux_error_set(err, ROUX_ERROR_USAGE, "delimiter must be one ASCII character");
    if (settings->delimiter == settings->quote)
        return roux_error_set(err, ROUX_ERROR_USAGE, "delimiter and quote must differ");

    const char *decimal = roux_options_text(options, "decimal", NULL);
    const char *thousands = roux_options_text(options, "thousands", NULL);
    settings->has_decimal = decimal != NULL;
    settings->has_thousands = thousands != NULL;
    return roux_number_format_make(decimal, thousands, &settings->number_format, err);
}

static bool read_count(const RouxOptions *options, const char *name, int64_t *count,
                       RouxError **err)
{
    *count = roux_options_integer(options, name, -1);
    return *count >= 0 || !json_object_get(options, name) ||
           roux_error_set(err, ROUX_ERROR_USAGE, "%s must not be negative", name);
}

static bool read_encoding(RouxFileSettings *settings, RouxError **err)
{
    const char *name = roux_options_text(settings->options, "encoding", "UTF-8");
    if (g_ascii_strcasecmp(name, "UTF-8") == 0 || g_ascii_strcasecmp(name, "UTF8") == 0)
        return true;
    settings->encoding = name;
    /* After a slash, iconv takes flags that make it drop or replace characters. */
    g_autofree char *nothing =
        *name && !strchr(name, '/') ? g_convert("", 0, "UTF-8", name, NULL, NULL, NULL) : NULL;
    if (nothing)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "unknown encoding \"%s\"", name);
    return roux_error_hint(err, "Common ones are cp1252, latin1 and utf-16; iconv -l lists all.");
}

static bool read_date_format(RouxFileSettings *settings, RouxError **err)
{
    const char *format = roux_options_text(settings->options, "date_format", NULL);
    settings->date_format = format;
    if (!format)
        return true;
    if (!roux_date_format_check(format, err))
        return roux_error_wrap(err, "bad date_format");
    return roux_date_format_has_year(format) ||
           roux_error_set(err, ROUX_ERROR_USAGE, "date_format \"%s\" has no year", format);
}

static const char **list_null_values(const RouxOptions *options)
{
    GPtrArray *values = g_ptr_array_new();
    const char *value = NULL;
    do {
        value = roux_options_item(options, "null_values", values->len);
        g_ptr_array_add(values, (char *)value);
    } while (value);
    return (const char **)g_ptr_array_free(values, false);
}

RouxFileSettings *roux_file_settings_new(const RouxOptions *options, const char *path,
                                         RouxError **err)
{
    g_autoptr(RouxFileSettings) settings = g_new0(RouxFileSettings, 1);
    settings->options = options ? json_deep_copy(options) : json_object();
    options = settings->options;
    settings->null_values = list_null_values(options);
    settings->types = roux_options_types(options, "types");
    settings->file_column = roux_options_text(options, "file_column", NULL);
    settings->header = roux_options_boolean(options, "header", true);
    settings->trim = roux_options_boolean(options, "trim", true);
    settings->bom = roux_options_boolean(options, "bom", false);
    settings->escape_formulas = roux_options_boolean(options, "escape_formulas", false);
    if (!roux_file_format(options, path, &settings->format, err) || !read_marks(settings, err) ||
        !read_count(options, "skip_rows", &settings->skip_rows, err) ||
        !read_count(options, "max_rejects", &settings->max_rejects, err) ||
        !read_encoding(settings, err) || !read_date_format(settings, err))
        return NULL;
    settings->escape_formulas &= settings->format != ROUX_FILE_JSON_LINES;
    return g_steal_pointer(&settings);
}

void roux_file_settings_free(RouxFileSettings *settings)
{
    if (!settings)
        return;
    roux_schema_free(settings->types);
    g_free((void *)settings->null_values);
    json_decref(settings->options);
    g_free(settings);
}

bool roux_file_is_null_value(const RouxFileSettings *settings, const char *text, size_t length)
{
    for (const char **value = settings->null_values; *value; value++) {
        if (strlen(*value) == length && memcmp(*value, text, length) == 0)
            return true;
    }
    return false;
}

bool roux_is_formula(const char *text, size_t length)
{
    size_t at = 0;
    while (at < length && text[at] == '\'')
        at++;
    return at < length && text[at] && strchr("=+-@\t\r", text[at]);
}

void roux_unescape_formula(const RouxFileSettings *settings, const char **text, size_t *length)
{
    if (settings->escape_formulas && roux_is_formula(*text, *length) && **text == '\'') {
        (*text)++;
        (*length)--;
    }
}
