#include "connectors/files/csv_parser.h"

#include "connectors/files/file_limits.h"

enum {
    OPTIONS = CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL,
    NO_QUOTE = 0xff, /* never part of UTF-8 */
    BLOCK_BYTES = 256 << 10,
};

static int is_never_space(G_GNUC_UNUSED unsigned char byte)
{
    return 0;
}

void roux_csv_parser_init(RouxCsvParser *parser, RouxLines *lines, const RouxFileSettings *settings,
                          char delimiter)
{
    *parser = (RouxCsvParser){.lines = lines, .trim = settings->trim};
    csv_init(&parser->csv, OPTIONS);
    csv_set_delim(&parser->csv, (unsigned char)delimiter);
    csv_set_quote(&parser->csv, settings->quote ? (unsigned char)settings->quote : NO_QUOTE);
    csv_set_blk_size(&parser->csv, BLOCK_BYTES);
    if (!settings->trim)
        csv_set_space_func(&parser->csv, is_never_space);
}

void roux_csv_parser_clear(RouxCsvParser *parser)
{
    csv_free(&parser->csv);
}

static bool fail_long_field(RouxCsvParser *parser)
{
    RouxError **fault = &parser->record->fault;
    return !*fault &&
           roux_error_set(fault, ROUX_ERROR_LIMIT, "field %zu is longer than the limit of %d MB",
                          parser->n_fields + 1, ROUX_MAX_FIELD_MB);
}

/* NULL bytes are a NULL. */
static inline void add_field(RouxCsvParser *parser, const char *bytes, size_t length)
{
    if (length > (size_t)ROUX_MAX_FIELD_MB * ROUX_MB)
        fail_long_field(parser);
    else if (bytes && parser->n_fields < ROUX_MAX_FILE_COLUMNS)
        roux_record_add(parser->record, parser->n_fields, bytes, length);
    parser->n_fields++;
}

static void on_field(void *bytes, size_t length, void *data)
{
    add_field(data, bytes, length);
}

static void on_row(G_GNUC_UNUSED int terminator, void *data)
{
    RouxCsvParser *parser = data;
    parser->row_ended = true;
}

/* A quote inside an unquoted field, as in 5" pipe, can only be itself, but strict libcsv stops at
 * it. Any other misplaced quote leaves the field's end in doubt. */
static bool feed(RouxCsvParser *parser, const char *text, size_t length)
{
    struct csv_parser *csv = &parser->csv;
    size_t at = 0;
    while ((at += csv_parse(csv, text + at, length - at, on_field, on_row, parser)) < length) {
        if (csv->quoted || csv_error(csv) != CSV_EPARSE)
            return false;
        csv_set_opts(csv, OPTIONS & ~CSV_STRICT);
        at += csv_parse(csv, text + at, 1, on_field, on_row, parser);
        csv_set_opts(csv, OPTIONS);
    }
    return true;
}

static bool fail_quoting(RouxCsvParser *parser, bool is_left_open)
{
    RouxError **fault = &parser->record->fault;
    if (*fault)
        return false;
    if (csv_error(&parser->csv) == CSV_ENOMEM)
        return roux_error_set(fault, ROUX_ERROR_LIMIT, "out of memory for a field");
    roux_error_set(fault, ROUX_ERROR_DATA,
                   is_left_open ? "the quote that opens column %zu is not closed"
                                : "column %zu goes on after its closing quote",
                   parser->n_fields + 1);
    return roux_error_hint(fault, "A quote inside a quoted field is written twice. If the file "
                                  "does not quote its fields, set quote = \"\".");
}

/* For a row that is inside a quoted field at a line's end. */
static bool check_open_row(RouxCsvParser *parser, RouxLineStart start)
{
    RouxError **fault = &parser->record->fault;
    if (parser->csv.entry_pos > (size_t)ROUX_MAX_FIELD_MB * ROUX_MB) {
        fail_long_field(parser);
        return roux_error_hint(fault, "Its opening quote may never be closed.");
    }
    if (!*fault &&
        roux_lines_since(parser->lines, start).length > (size_t)ROUX_MAX_LINE_MB * ROUX_MB) {
        roux_error_set(fault, ROUX_ERROR_LIMIT, "the row is longer than the limit of %d MB",
                       ROUX_MAX_LINE_MB);
    }
    return !*fault;
}

static RouxNext give_up_row(RouxCsvParser *parser, RouxLineStart start, RouxError **err)
{
    csv_set_opts(&parser->csv, 0); /* so that csv_fini resets it, whatever its state */
    csv_fini(&parser->csv, NULL, NULL, NULL);
    csv_set_opts(&parser->csv, OPTIONS);
    roux_lines_seek(parser->lines, start);
    return roux_lines_next(parser->lines, &parser->record->source, err);
}

/* Reads the further lines of a row that has a quoted line break, or no line end at all. */
static RouxNext finish_row(RouxCsvParser *parser, RouxLineStart start, RouxError **err)
{
    bool good = true;
    while (good && !parser->row_ended) {
        RouxLine line;
        RouxNext next = roux_lines_next(parser->lines, &line, err);
        if (next == ROUX_NEXT_FAILED)
            return next;
        if (next == ROUX_NEXT_END) {
            good =
                csv_fini(&parser->csv, on_field, on_row, parser) == 0 || fail_quoting(parser, true);
            break;
        }
        good = (feed(parser, line.text, line.full_length) || fail_quoting(parser, true)) &&
               (parser->row_ended || check_open_row(parser, start));
    }
    if (!good)
        return give_up_row(parser, start, err);
    parser->record->source = roux_lines_since(parser->lines, start);
    return ROUX_NEXT_FOUND;
}

static bool is_space(const RouxCsvParser *parser, char byte)
{
    return (byte == ' ' || byte == '\t') && parser->trim;
}

/* A line without a quote needs no parser, and is split several times faster without one. */
static void split_plain_line(RouxCsvParser *parser, const RouxLine *line)
{
    const char *end = line->text + line->length;
    for (const char *at = line->text;;) {
        const char *delimiter = memchr(at, parser->csv.delim_char, (size_t)(end - at));
        const char *stop = delimiter ? delimiter : end;
        while (at < stop && is_space(parser, *at))
            at++;
        while (at < stop && is_space(parser, stop[-1]))
            stop--;
        add_field(parser, at < stop ? at : NULL, (size_t)(stop - at));
        if (!delimiter)
            return;
        at = delimiter + 1;
    }
}

RouxNext roux_csv_parser_next(RouxCsvParser *parser, RouxRecord *record, RouxError **err)
{
    roux_record_reset(record);
    parser->record = record;
    parser->n_fields = 0;
    parser->row_ended = false;

    RouxLineStart start = roux_lines_tell(parser->lines);
    RouxNext next = roux_lines_next(parser->lines, &record->source, err);
    if (next != ROUX_NEXT_FOUND)
        return next;
    if (!memchr(record->source.text, parser->csv.quote_char, record->source.length)) {
        split_plain_line(parser, &record->source);
        return ROUX_NEXT_FOUND;
    }
    if (!feed(parser, record->source.text, record->source.full_length)) {
        fail_quoting(parser, false);
        return give_up_row(parser, start, err);
    }
    return parser->row_ended ? ROUX_NEXT_FOUND : finish_row(parser, start, err);
}
