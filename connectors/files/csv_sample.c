#include "connectors/files/csv_sample.h"

#include "connectors/files/csv_parser.h"
#include "connectors/files/file_limits.h"

enum { SAMPLE_BYTES = 2 * ROUX_MB, MASK_FIELDS = 64 };

static bool is_year(const char *text, size_t length)
{
    return length == 4 && (text[0] == '1' ? text[1] >= '7' : text[0] == '2' && text[1] <= '1') &&
           g_ascii_isdigit(text[1]) && g_ascii_isdigit(text[2]);
}

static void describe_cell(const RouxSourceInput *input, RouxSampleRow *row, size_t field,
                          const char *text, size_t length)
{
    if (field == 0) {
        row->lacks_first = false;
        row->starts_as_phrase = memchr(text, ' ', length) != NULL;
    }
    row->n_filled++;
    row->extent = field + 1;
    if (field >= MASK_FIELDS || roux_file_is_null_value(input->settings, text, length))
        return;
    RouxFit fit = roux_spellings_fit(input->spellings, text, length);
    if (fit.spellings ||
        (fit.traits & (ROUX_TRAIT_SHORT_YEAR | ROUX_TRAIT_UNIT | ROUX_TRAIT_ODD_SIGN)))
        row->typed |= UINT64_C(1) << field;
    else if (!fit.traits)
        row->words |= UINT64_C(1) << field;
    bool may_be_name = is_year(text, length) || fit.traits == ROUX_TRAIT_ODD_SIGN; /* (1), 65- */
    row->has_data |= (fit.spellings || fit.traits) && !may_be_name;
}

static RouxSampleRow describe_row(const RouxSourceInput *input, const RouxRecord *record,
                                  size_t n_fields)
{
    const RouxLine *line = &record->source;
    RouxSampleRow row = {.lacks_first = true};
    row.has_hash = line->length > 0 && line->text[0] == '#';
    row.has_spaced_hash =
        row.has_hash && line->length > 1 && (line->text[1] == ' ' || line->text[1] == '#');
    if (record->fault) {
        row.n_filled = 1;
        return row;
    }
    row.width = n_fields;
    for (size_t i = 0; i < record->n_cells; i++) {
        const RouxRecordCell *cell = &record->cells[i];
        if (cell->length > 0)
            describe_cell(input, &row, cell->column, roux_record_text(record, cell), cell->length);
    }
    return row;
}

static size_t count_of_width(const RouxSample *sample, size_t width)
{
    size_t count = 0;
    for (size_t i = 0; i < sample->n_rows; i++)
        count += sample->rows[i].width == width && !sample->rows[i].has_spaced_hash;
    return count;
}

static bool heads_table(const RouxSample *sample, size_t index, size_t min_names)
{
    const RouxSampleRow *row = &sample->rows[index];
    return index + 1 < sample->n_rows && !row->has_data && row->n_filled >= min_names &&
           (row->words & row[1].typed);
}

/* The width of the last rows, if they are a wider table below what is none, as in a short bank
 * statement below a long summary; or 0. */
static size_t closing_width(const RouxSample *sample)
{
    size_t top = sample->n_rows - 1;
    size_t width = sample->rows[top].width;
    while (top > 0 && sample->rows[top - 1].width == width && !sample->rows[top].follows_gap)
        top--;
    if (!sample->rows[top].follows_gap || !heads_table(sample, top, sample->extent + 1))
        return 0;
    for (size_t i = 0; i + 1 < top; i++) {
        if (heads_table(sample, i, sample->extent) && !sample->rows[i + 1].follows_gap)
            return 0;
    }
    return width;
}

static void set_width(RouxSample *sample, size_t width)
{
    sample->width = width;
    for (size_t i = 0; i < sample->n_rows; i++) {
        if (sample->rows[i].width == width)
            sample->extent = MAX(sample->extent, sample->rows[i].extent);
    }
}

/* Of two widths that are equally common, the later is the table's, and the earlier a title's; but
 * one row is no table. */
static void measure_table(RouxSample *sample)
{
    size_t most = 0;
    for (size_t i = 0; i < sample->n_rows; i++) {
        size_t width = sample->rows[i].width;
        if (width == 0 || width == sample->width)
            continue;
        size_t count = count_of_width(sample, width);
        if (count > most || (count == most && count > 1) || sample->width == 0) {
            most = count;
            sample->width = width;
        }
    }
    set_width(sample, sample->width);
    size_t wider = sample->n_rows > 0 ? closing_width(sample) : 0;
    if (wider)
        set_width(sample, wider);
}

bool roux_sample_take(const RouxSourceInput *input, char delimiter, RouxSample *sample,
                      RouxError **err)
{
    *sample = (RouxSample){.delimiter = delimiter};
    RouxCsvParser parser;
    RouxRecord record = {0};
    roux_csv_parser_init(&parser, input->lines, input->settings, delimiter);
    RouxLineStart first = roux_lines_tell(input->lines);
    RouxLineStart start = first;
    RouxNext next = ROUX_NEXT_FOUND;
    bool follows_gap = false;
    while (sample->n_rows < ROUX_SAMPLE_ROWS && start.offset - first.offset < SAMPLE_BYTES &&
           (next = roux_csv_parser_next(&parser, &record, err)) == ROUX_NEXT_FOUND) {
        RouxSampleRow row = describe_row(input, &record, parser.n_fields);
        row.start = start;
        row.follows_gap = follows_gap;
        follows_gap = row.n_filled == 0;
        if (row.n_filled > 0)
            sample->rows[sample->n_rows++] = row;
        start = roux_lines_tell(input->lines);
    }
    roux_record_clear(&record);
    roux_csv_parser_clear(&parser);
    roux_lines_seek(input->lines, first);
    measure_table(sample);
    return next != ROUX_NEXT_FAILED;
}
