#include "connectors/files/csv_watch.h"

#include "base/bom.h"

void roux_csv_watch_init(RouxCsvWatch *watch, const RouxSourceInput *input, char delimiter,
                         const RouxLine *first_row, size_t n_fields)
{
    *watch = (RouxCsvWatch){.input = input, .delimiter = delimiter, .n_fields = n_fields};
    if (input->settings->header)
        watch->header = g_string_new_len(first_row->text, (gssize)first_row->length);
}

void roux_csv_watch_clear(RouxCsvWatch *watch)
{
    g_clear_pointer(&watch->header, roux_string_free);
}

static void give_notice(const RouxCsvWatch *watch, long line, const char *text)
{
    roux_survey_notice(watch->input->survey, "%s, line %ld: %s", watch->input->file->shown, line,
                       text);
}

/* As where files were joined end to end, each perhaps with its byte order mark. */
bool roux_csv_watch_is_header(const RouxCsvWatch *watch, const RouxLine *line)
{
    const GString *header = watch->header;
    if (!header || watch->n_fields < 2)
        return false;
    size_t start = line->length > header->len ? roux_bom_length(line->text, line->length) : 0;
    return line->length == start + header->len &&
           memcmp(line->text + start, header->str, header->len) == 0;
}

/* Each line of it would be a whole row, but for the quotes. A delimiter before a space is taken
 * for punctuation. */
static bool joins_rows(const RouxCsvWatch *watch, const RouxLine *row)
{
    const char *end = row->text + row->length;
    size_t n_fields = 1;
    for (const char *at = row->text; at < end; at++) {
        if (*at == watch->delimiter) {
            n_fields += at + 1 == end || at[1] != ' ';
        } else if (*at == '\n' || (*at == '\r' && (at + 1 == end || at[1] != '\n'))) {
            if (n_fields != watch->n_fields)
                return false;
            n_fields = 1;
        }
    }
    return n_fields == watch->n_fields;
}

static bool is_totals_label(const char *text, size_t length)
{
    static const char *const labels[] = {
        "total",     "totals",         "grand total", "sum",    "summe",         "gesamt",
        "insgesamt", "gesamtergebnis", "totaal",      "totale", "total général", "total general",
    };
    if (length == 0 || !g_ascii_isalpha(*text))
        return false;
    char initial = g_ascii_tolower(*text);
    length -= text[length - 1] == ':';
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        if (labels[i][0] == initial && roux_is_word(text, length, labels[i]))
            return true;
    }
    return false;
}

/* Notes start with a lone phrase that is set apart, or reads like "Source: a survey". */
static bool starts_notes(const RouxCsvWatch *watch, const RouxRecord *record)
{
    const RouxRecordCell *cell = &record->cells[0];
    const char *text = roux_record_text(record, cell);
    if (watch->has_lone_cell || !watch->last_line || cell->column > 0 ||
        !memchr(text, ' ', cell->length))
        return false;
    return record->source.number > watch->last_line + 1 || watch->totals_line ||
           memmem(text, cell->length, ": ", 2) || *text == '*' || *text == '#';
}

static void follow_foot(RouxCsvWatch *watch, const RouxRecord *record)
{
    const RouxRecordCell *first = &record->cells[0];
    bool is_lone = record->n_cells == 1 || first->length == record->n_bytes;
    if (!is_lone) {
        bool is_totals = is_totals_label(roux_record_text(record, first), first->length);
        watch->totals_line = is_totals ? record->source.number : 0;
        watch->notes_line = 0;
    } else if (starts_notes(watch, record)) {
        watch->notes_line = record->source.number;
    }
    watch->has_lone_cell |= is_lone;
}

void roux_csv_watch_row(RouxCsvWatch *watch, const RouxRecord *record)
{
    if (watch->n_fields < 2 || record->n_cells == 0)
        return;
    const RouxLine *row = &record->source;
    if (roux_csv_watch_is_header(watch, row)) {
        give_notice(watch, row->number,
                    "the row repeats the header, and is read like any other; if files were "
                    "joined, read them with a glob instead");
        roux_csv_watch_clear(watch);
    }
    long last_line = roux_lines_tell(watch->input->lines).n_lines_before;
    if (last_line > row->number && !watch->has_joined_rows && joins_rows(watch, row)) {
        give_notice(watch, row->number,
                    "a quoted value runs over lines that look like rows of their own; if the file "
                    "does not quote its fields, set quote = \"\"");
        watch->has_joined_rows = true;
    }
    follow_foot(watch, record);
    watch->last_line = last_line;
}

void roux_csv_watch_end(const RouxCsvWatch *watch)
{
    if (watch->totals_line) {
        give_notice(watch, watch->totals_line,
                    "the last row looks like totals, and is read like any other");
    }
    if (watch->notes_line) {
        give_notice(watch, watch->notes_line,
                    "what stands from here on looks like footnotes, and is read as rows");
    }
}
