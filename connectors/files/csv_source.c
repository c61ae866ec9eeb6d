/* A CSV file's header, and the rows that must agree with it. */
#include "connectors/files/source.h"

#include "connectors/files/csv_layout.h"
#include "connectors/files/csv_parser.h"
#include "connectors/files/csv_watch.h"
#include "connectors/files/file_limits.h"

typedef struct {
    RouxRecordSource source;
    RouxSourceInput input;
    RouxCsvParser parser;
    uint32_t *columns; /* by position in the row */
    size_t n_columns;
    size_t min_fields, max_fields; /* these differ from `n_columns` by trailing empty fields */
    long header_line;
    bool quotes_all;    /* so a row of "" is an empty row */
    RouxCsvWatch watch; /* zeroed, and so idle, for a file that Roux wrote */
} CsvSource;

/* Some exports end in Ctrl-Z, as files did under DOS. */
static bool is_end_mark(const RouxLine *line)
{
    return line->full_length == 1 && line->text[0] == '\x1a';
}

static bool is_empty_row(const RouxRecord *record, bool quotes_all)
{
    return !record->fault && (record->n_cells == 0 || (quotes_all && record->n_bytes == 0) ||
                              is_end_mark(&record->source));
}

static RouxNext next_row(CsvSource *self, RouxRecord *record, bool forget, RouxError **err)
{
    RouxNext next = ROUX_NEXT_FOUND;
    do {
        if (forget)
            roux_lines_forget(self->input.lines);
        next = roux_csv_parser_next(&self->parser, record, err);
    } while (next == ROUX_NEXT_FOUND && is_empty_row(record, self->quotes_all));
    return next;
}

static void fail_width(const CsvSource *self, RouxRecord *record)
{
    size_t n_fields = self->parser.n_fields;
    roux_error_set(&record->fault, ROUX_ERROR_DATA, "the row has %zu field%s, but %s has %zu",
                   n_fields, n_fields == 1 ? "" : "s",
                   self->input.settings->header ? "the header" : "the first row", self->n_columns);
    bool is_first = !self->watch.last_line && self->input.settings->header;
    const char *advice = "Quote a value that holds the delimiter.";
    if (n_fields < self->n_columns)
        advice = "It may be a footnote, or be cut short.";
    else if (is_first && n_fields == self->n_columns + 1)
        advice = "Quote a value that holds the delimiter. If each row starts with a label, start "
                 "the header with a delimiter.";
    roux_error_hint(&record->fault,
                    "%s If line %ld is a title, set skip_rows; to set bad rows aside, set "
                    "max_rejects.",
                    advice, self->header_line);
}

static RouxNext csv_next(RouxRecordSource *source, RouxRecord *record, RouxError **err)
{
    CsvSource *self = (CsvSource *)source;
    RouxNext next = next_row(self, record, true, err);
    /* A program that restarts writes the header into its log again. */
    while (next == ROUX_NEXT_FOUND && !record->fault && self->input.file->excerpt &&
           roux_csv_watch_is_header(&self->watch, &record->source))
        next = next_row(self, record, true, err);
    if (next == ROUX_NEXT_END)
        roux_csv_watch_end(&self->watch);
    if (next != ROUX_NEXT_FOUND || record->fault)
        return next;
    size_t n_fields = self->parser.n_fields;
    bool fits = n_fields >= self->min_fields && n_fields <= self->max_fields;
    while (fits && record->n_cells && record->cells[record->n_cells - 1].column >= self->n_columns)
        fits = record->cells[--record->n_cells].length == 0;
    if (fits)
        roux_csv_watch_row(&self->watch, record);
    else
        fail_width(self, record);
    for (size_t i = 0; fits && i < record->n_cells; i++)
        record->cells[i].column = self->columns[record->cells[i].column];
    return next;
}

static void csv_close(RouxRecordSource *source)
{
    CsvSource *self = (CsvSource *)source;
    roux_csv_parser_clear(&self->parser);
    roux_csv_watch_clear(&self->watch);
    g_free(self->columns);
    g_free(self);
}

/* One for each field, empty where it has none. */
static GStrv list_names(const CsvSource *self, const RouxRecord *header, bool trim)
{
    GStrv names = g_new0(char *, self->parser.n_fields + 1);
    for (size_t i = 0; i < header->n_cells; i++) {
        const char *text = roux_record_text(header, &header->cells[i]);
        size_t length = header->cells[i].length;
        if (trim)
            roux_trim_spaces(&text, &length);
        roux_unescape_formula(self->input.settings, &text, &length);
        names[header->cells[i].column] = g_strndup(text, length);
    }
    for (size_t i = 0; i < self->parser.n_fields; i++)
        names[i] = names[i] ? names[i] : g_strdup("");
    return names;
}

/* Across files, a name is the same column whatever its case. */
static RouxFileColumn *enter_column(CsvSource *self, const char *name, RouxError **err)
{
    RouxSurvey *survey = self->input.survey;
    long index = roux_survey_find_name(survey, name);
    if (index < 0 && (index = roux_survey_add(survey, name, name, err)) < 0)
        return NULL;
    self->columns = g_renew(uint32_t, self->columns, self->n_columns + 1);
    self->columns[self->n_columns++] = (uint32_t)index;
    if (self->input.is_new)
        survey->columns[index].n_files++;
    return &survey->columns[index];
}

static char *explain_name(const CsvSource *self, const char *given, const char *name)
{
    const char *file = self->input.file->shown;
    if (*given) {
        return g_strdup_printf("%s, line %ld: the name \"%s\" is repeated, so column %zu is \"%s\"",
                               file, self->header_line, given, self->n_columns, name);
    }
    return g_strdup_printf("%s, line %ld: column %zu has no name, so it is \"%s\"; if this line is "
                           "not the header, set skip_rows",
                           file, self->header_line, self->n_columns, name);
}

/* Columns from `n_wanted` on are kept only if they turn out to hold something. */
static bool enter_names(CsvSource *self, char **names, size_t n_wanted, RouxError **err)
{
    /* A made-up name must not take one that stands further on, so those are reserved first. */
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) suffixes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (char **name = names; *name; name++)
        g_hash_table_add(taken, g_ascii_strdown(*name, -1));
    for (size_t i = 0; names[i]; i++) {
        char *folded = g_ascii_strdown(names[i], -1);
        int *suffix = g_hash_table_lookup(suffixes, folded);
        bool is_kept = !suffix && *names[i];
        int first_suffix = 0;
        if (is_kept)
            g_hash_table_insert(suffixes, folded, g_new0(int, 1));
        else
            g_free(folded);
        g_autofree char *stem =
            *names[i] ? g_strdup(names[i]) : g_strdup_printf("column_%zu", i + 1);
        g_autofree char *name =
            is_kept ? g_strdup(stem)
                    : roux_distinct_name(taken, stem, suffix ? suffix : &first_suffix);
        g_hash_table_add(taken, g_ascii_strdown(name, -1));
        RouxFileColumn *column = enter_column(self, name, err);
        if (!column)
            return false;
        if (!self->input.is_new)
            continue;
        column->is_wanted |= i < n_wanted;
        if (!is_kept && !column->notice && self->input.settings->header)
            column->notice = explain_name(self, names[i], name);
    }
    return true;
}

static bool check_header(const CsvSource *self, RouxRecord *header, RouxError **err)
{
    if (header->fault)
        return roux_error_take(err, g_steal_pointer(&header->fault));
    if (self->parser.n_fields > ROUX_MAX_FILE_COLUMNS) {
        return roux_error_set(err, ROUX_ERROR_LIMIT, "there are more columns than the limit of %d",
                              ROUX_MAX_FILE_COLUMNS);
    }
    if (!memchr(header->source.text, '\0', header->source.length))
        return true;
    roux_error_set(err, ROUX_ERROR_DATA, "the first row has a NUL byte");
    return roux_error_hint(err, "If the file is UTF-16, set encoding = \"utf-16le\", or on the "
                                "command line --option encoding=utf-16le.");
}

/* A file that quotes a plain name quotes everything. */
static bool quotes_needlessly(const CsvSource *self, const RouxRecord *header, const char *name)
{
    const char *text = header->source.text;
    size_t length = strlen(name);
    const char special[] = {(char)self->parser.csv.delim_char, self->input.settings->quote, '\0'};
    return length > 0 && length + 2 < header->source.length &&
           text[0] == self->input.settings->quote && text[length + 1] == text[0] &&
           !strpbrk(name, special) && !strpbrk(name, "\r\n");
}

static bool take_header(CsvSource *self, RouxRecord *header, const RouxCsvLayout *layout,
                        RouxError **err)
{
    const RouxFileSettings *settings = self->input.settings;
    self->header_line = header->source.number;
    if (!check_header(self, header, err))
        return false;
    size_t width = self->parser.n_fields;
    roux_csv_watch_init(&self->watch, &self->input, layout->delimiter, &header->source, width);
    g_auto(GStrv) names = list_names(self, header, settings->trim);
    size_t n_named = width;
    while (n_named > 1 && !*names[n_named - 1])
        n_named--;
    self->quotes_all = settings->header && width > 1 && quotes_needlessly(self, header, names[0]);
    self->min_fields = layout->extent <= n_named && settings->header ? n_named : width;
    self->max_fields = layout->extent <= width ? MAX(layout->width, width) : width;
    for (size_t i = 0; !settings->header && i < width; i++)
        names[i][0] = '\0';
    return enter_names(self, names, n_named, err);
}

static bool open_unknown(CsvSource *self, RouxRecord *record, RouxError **err)
{
    const RouxSourceInput *input = &self->input;
    RouxCsvLayout layout;
    if (!roux_csv_layout_find(input, &layout, err))
        return false;
    csv_set_delim(&self->parser.csv, (unsigned char)layout.delimiter);
    RouxLineStart start = roux_lines_tell(input->lines);
    RouxNext next = next_row(self, record, input->settings->header, err);
    if (next == ROUX_NEXT_END && input->settings->header) {
        roux_error_set(err, ROUX_ERROR_DATA, "the file is empty%s, so it has no header",
                       input->settings->skip_rows > 0 ? " after skip_rows" : "");
        return roux_error_at(err, input->file->shown, 0);
    }
    if (next != ROUX_NEXT_FOUND)
        return next == ROUX_NEXT_END;
    if (!take_header(self, record, &layout, err))
        return roux_error_at(err, input->file->shown, self->header_line);
    if (!input->settings->header)
        roux_lines_seek(input->lines, start);
    RouxExcerpt *excerpt = input->file->excerpt;
    if (excerpt && !excerpt->delimiter) {
        excerpt->delimiter = layout.delimiter;
        excerpt->n_head_lines = roux_lines_tell(input->lines).n_lines_before;
        excerpt->n_title_lines =
            input->settings->header ? self->header_line - 1 : excerpt->n_head_lines;
    }
    return true;
}

/* Whether the first row lists just the columns that Roux wrote. It may not, if the options have
 * changed since. */
static bool find_written(CsvSource *self, RouxRecord *record, bool *found, RouxError **err)
{
    const RouxSourceInput *input = &self->input;
    const RouxSchema *written = input->written;
    RouxLineStart start = roux_lines_tell(input->lines);
    RouxNext next = next_row(self, record, false, err);
    self->header_line = record->source.number;
    *found = next == ROUX_NEXT_FOUND && !record->fault &&
             self->parser.n_fields == written->n_fields &&
             written->n_fields <= ROUX_MAX_FILE_COLUMNS &&
             self->header_line > input->settings->skip_rows;
    if (*found && input->settings->header) {
        g_auto(GStrv) names = list_names(self, record, false);
        for (size_t i = 0; *found && i < written->n_fields; i++)
            *found = strcmp(names[i], written->fields[i].name) == 0;
    }
    if (!*found || !input->settings->header)
        roux_lines_seek(input->lines, start);
    return next != ROUX_NEXT_FAILED;
}

/* In a file that Roux wrote nothing is guessed, so no value can mislead. */
static bool open_written(CsvSource *self, RouxError **err)
{
    const RouxSchema *written = self->input.written;
    self->min_fields = self->max_fields = written->n_fields;
    for (size_t i = 0; i < written->n_fields; i++) {
        if (!enter_column(self, written->fields[i].name, err))
            return false;
    }
    return true;
}

RouxRecordSource *roux_csv_source_open(const RouxSourceInput *input, RouxError **err)
{
    CsvSource *self = g_new(CsvSource, 1);
    *self = (CsvSource){.source = {csv_next, csv_close}, .input = *input};
    roux_csv_parser_init(&self->parser, input->lines, input->settings, input->settings->delimiter);
    RouxRecord record = {0};
    bool is_written = false;
    bool opened = (!input->written || find_written(self, &record, &is_written, err)) &&
                  (is_written ? open_written(self, err) : open_unknown(self, &record, err));
    roux_record_clear(&record);
    if (!opened) {
        csv_close(&self->source);
        return NULL;
    }
    RouxSurvey *survey = input->survey;
    if (input->is_new) {
        roux_survey_enter_file(survey, input->file, (char)csv_get_delim(&self->parser.csv));
        survey->is_as_written = is_written;
    }
    return &self->source;
}
