#include "connectors/files/csv_layout.h"

#include "connectors/files/csv_sample.h"

enum { MAX_TITLE_ROWS = 40, WIDE_TABLE = 3 };

/* One way to see the file. */
typedef struct {
    RouxSample sample;
    size_t header;   /* an index into the sample's rows */
    bool is_unclear; /* whether the rows above `header` are a title or the table's start */
    long score;      /* rows that agree with the header, less those that do not */
    bool is_plausible;
} Candidate;

/* Trailing empty fields aside, the row is as wide as the table. */
static bool belongs(const RouxSample *sample, const RouxSampleRow *row)
{
    return row->width >= MAX(sample->extent, 1) && row->extent <= sample->width;
}

static bool is_sparse(const RouxSample *sample, const RouxSampleRow *row)
{
    return row->n_filled * 2 <= sample->extent;
}

static bool fills(const RouxSample *sample, const RouxSampleRow *row)
{
    return belongs(sample, row) && !is_sparse(sample, row);
}

/* The first name is often left out, over a column of row labels. */
static bool names_all(const RouxSample *sample, const RouxSampleRow *row)
{
    return belongs(sample, row) && row->n_filled + row->lacks_first >= sample->extent &&
           !row->has_data;
}

/* The row has a word over a column of numbers or dates, and no data of its own. */
static bool stands_out(const RouxSample *sample, size_t index)
{
    uint64_t typed = 0;
    uint64_t words = 0;
    for (size_t i = index + 1; i < sample->n_rows; i++) {
        if (belongs(sample, &sample->rows[i])) {
            typed |= sample->rows[i].typed;
            words |= sample->rows[i].words;
        }
    }
    const RouxSampleRow *row = &sample->rows[index];
    return fills(sample, row) && !row->has_data && (row->words & typed & ~words);
}

/* A header may start with # too, as in #id,name. Returns whether the header is settled. */
static bool pass_comments(Candidate *candidate)
{
    const RouxSample *sample = &candidate->sample;
    size_t end = 0;
    while (end < sample->n_rows && sample->rows[end].has_hash)
        end++;
    if (end == sample->n_rows)
        return true;
    for (size_t i = 0; i < end; i++) {
        const RouxSampleRow *row = &sample->rows[i];
        if (!fills(sample, row))
            continue;
        bool is_comment =
            stands_out(sample, end) && (row->has_spaced_hash || !stands_out(sample, i));
        candidate->is_unclear = !is_comment && row->has_spaced_hash && !sample->rows[end].has_data;
        candidate->header = is_comment || candidate->is_unclear ? end : i;
        return true;
    }
    candidate->header = end;
    return false;
}

/* A block that is no table, an empty row, and then names. */
static bool pass_block(Candidate *candidate)
{
    const RouxSample *sample = &candidate->sample;
    bool has_filled_row = false;
    for (size_t i = candidate->header + 1; i < MIN(sample->n_rows, MAX_TITLE_ROWS); i++) {
        const RouxSampleRow *above = &sample->rows[i - 1];
        const RouxSampleRow *row = &sample->rows[i];
        if (names_all(sample, above) && !has_filled_row)
            return false;
        has_filled_row |= fills(sample, above);
        bool is_double_spaced = i + 1 < sample->n_rows && sample->rows[i + 1].follows_gap;
        bool is_set_apart = row->follows_gap && !is_double_spaced && !has_filled_row;
        if (row->follows_gap &&
            (stands_out(sample, i) || (is_set_apart && names_all(sample, row)))) {
            candidate->header = i;
            return true;
        }
    }
    return false;
}

/* Sparse rows, and right below them names. */
static void pass_title(Candidate *candidate)
{
    const RouxSample *sample = &candidate->sample;
    const RouxSampleRow *first = &sample->rows[candidate->header];
    size_t below = candidate->header;
    while (below < sample->n_rows && is_sparse(sample, &sample->rows[below]))
        below++;
    if (below == candidate->header || below >= MIN(sample->n_rows, MAX_TITLE_ROWS))
        return;
    const RouxSampleRow *row = &sample->rows[below];
    bool is_lone = first->n_filled == 1 && !first->lacks_first;
    bool reads_as_title = is_lone && first->starts_as_phrase && sample->extent >= WIDE_TABLE &&
                          names_all(sample, row) && below + 1 < sample->n_rows;
    if (stands_out(sample, below) || reads_as_title) {
        candidate->header = below;
    } else if (is_lone && fills(sample, row) && (!row->has_data || !belongs(sample, first))) {
        candidate->header = below;
        candidate->is_unclear = true;
    }
}

/* A delimiter that is only in the values, as in a column of "red;green", is no delimiter; nor is
 * one that is only in the header. */
static void rate(Candidate *candidate)
{
    const RouxSample *sample = &candidate->sample;
    const RouxSampleRow *header = &sample->rows[candidate->header];
    long n_rows = (long)(sample->n_rows - candidate->header);
    long n_agreeing = 0;
    long n_split = 0;
    for (const RouxSampleRow *row = header; row < sample->rows + sample->n_rows; row++) {
        n_agreeing +=
            row->width == header->width || (belongs(sample, row) && belongs(sample, header));
        n_split += row->width != 1;
    }
    candidate->score = n_agreeing - (n_rows - n_agreeing);
    candidate->is_plausible = header->width > 1 && (n_split > 1 || sample->n_rows == 1);
    if (candidate->is_unclear)
        candidate->is_plausible &= n_agreeing * 10 >= n_rows * 9;
}

static bool is_header_sought(const RouxFileSettings *settings)
{
    return settings->header && settings->skip_rows < 0;
}

static bool consider(const RouxSourceInput *input, char delimiter, Candidate *candidate,
                     RouxError **err)
{
    *candidate = (Candidate){0};
    if (!roux_sample_take(input, delimiter, &candidate->sample, err))
        return false;
    if (candidate->sample.n_rows == 0)
        return true;
    if (is_header_sought(input->settings) && !pass_comments(candidate) && !pass_block(candidate))
        pass_title(candidate);
    rate(candidate);
    return true;
}

static size_t header_width(const Candidate *candidate)
{
    return candidate->sample.rows[candidate->header].width;
}

static bool choose(const RouxSourceInput *input, char delimiter, Candidate *best, RouxError **err)
{
    char first = input->settings->delimiter;
    if (delimiter)
        first = delimiter;
    if (!consider(input, first, best, err))
        return false;
    bool is_tied = false;
    for (const char *other = "\t;,|"; !delimiter && *other; other++) {
        Candidate candidate;
        if (*other == input->settings->delimiter || *other == input->settings->quote)
            continue;
        if (!consider(input, *other, &candidate, err))
            return false;
        if (!candidate.is_plausible || (best->is_plausible && candidate.score < best->score))
            continue;
        is_tied = best->is_plausible && candidate.score == best->score;
        if (!is_tied || header_width(&candidate) > header_width(best))
            *best = candidate;
    }
    if (is_tied) {
        char shown[] = {best->sample.delimiter, '\0'};
        roux_survey_notice(input->survey,
                           "%s: more than one delimiter fits, and \"%s\" is used; set delimiter to "
                           "choose",
                           input->file->shown, *shown == '\t' ? "\\t" : shown);
    }
    return true;
}

/* A failed download, or a workbook, often stands under a CSV file's name. */
static bool check_is_csv(const RouxSourceInput *input, const RouxLine *first, RouxError **err)
{
    static const struct {
        const char *start, *format, *hint;
    } others[] = {
        {"<!DOCTYPE", "HTML", "If it was downloaded, it may be the page of an error or a login."},
        {"<html", "HTML", "If it was downloaded, it may be the page of an error or a login."},
        {"<?xml", "XML", "Export the table as CSV."},
        {"{\"", "JSON", "If it has an object on each line, set format = \"jsonl\"."},
        {"[{\"", "JSON", "Save it with an object on each line, and set format = \"jsonl\"."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (roux_is_word(first->text, MIN(first->length, strlen(others[i].start)),
                         others[i].start)) {
            roux_error_set(err, ROUX_ERROR_DATA, "the file looks like %s, not CSV",
                           others[i].format);
            roux_error_hint(err, "%s To read it as CSV, set skip_rows = 0.", others[i].hint);
            return roux_error_at(err, input->file->shown, first->number);
        }
    }
    return true;
}

/* Passes over skip_rows lines, and a first line such as sep=; which names the delimiter. */
static bool skip_lines(const RouxSourceInput *input, char *delimiter, RouxError **err)
{
    RouxLineStart start = roux_lines_tell(input->lines);
    RouxLine line = {0};
    RouxNext next = roux_lines_next(input->lines, &line, err);
    if (next == ROUX_NEXT_FOUND && is_header_sought(input->settings) &&
        !check_is_csv(input, &line, err))
        return false;
    size_t n_quotes = next == ROUX_NEXT_FOUND && line.length > 0 && line.text[0] == '"';
    bool names_delimiter = next == ROUX_NEXT_FOUND &&
                           line.length == strlen("sep=;") + 2 * n_quotes &&
                           g_ascii_strncasecmp(line.text + n_quotes, "sep=", strlen("sep=")) == 0;
    if (!names_delimiter)
        roux_lines_seek(input->lines, start);
    else if (!*delimiter)
        *delimiter = line.text[n_quotes + strlen("sep=")];
    while (next == ROUX_NEXT_FOUND &&
           roux_lines_tell(input->lines).n_lines_before < input->settings->skip_rows) {
        roux_lines_forget(input->lines);
        next = roux_lines_next(input->lines, &line, err);
    }
    return next != ROUX_NEXT_FAILED;
}

static bool fail_unclear(const RouxSourceInput *input, const Candidate *candidate, RouxError **err)
{
    long first = candidate->sample.rows[0].start.n_lines_before;
    long later = candidate->sample.rows[candidate->header].start.n_lines_before;
    roux_error_set(err, ROUX_ERROR_DATA, "it is unclear whether line %ld or line %ld is the header",
                   first + 1, later + 1);
    roux_error_hint(err,
                    "Set skip_rows = %ld if it is line %ld, or skip_rows = %ld if it is line %ld.",
                    later, later + 1, first, first + 1);
    return roux_error_at(err, input->file->shown, later + 1);
}

/* Years may be names, unless years are all that the next row has. */
static bool looks_like_data(const RouxSampleRow *row, const RouxSampleRow *next)
{
    return row->typed && !(next->typed & row->words) &&
           (row->has_data || (!next->has_data && next->typed == row->typed));
}

static void explain_header(const RouxSourceInput *input, const Candidate *candidate)
{
    const RouxSample *sample = &candidate->sample;
    const RouxSampleRow *header = &sample->rows[candidate->header];
    long n_above = header->start.n_lines_before;
    if (candidate->header > 0) {
        roux_survey_notice(input->survey,
                           "%s: line %ld is taken as the header, and what is above it is skipped "
                           "as a title; set skip_rows = %ld to say so",
                           input->file->shown, n_above + 1, n_above);
    }
    if (candidate->header + 1 < sample->n_rows && looks_like_data(header, header + 1)) {
        roux_survey_notice(input->survey,
                           "%s: line %ld is taken as the header, although it looks like data; if "
                           "it is, set header = false, and if it is a title, skip_rows",
                           input->file->shown, n_above + 1);
    }
}

/* Below a gap, or as a second row of names over several columns. */
static void explain_second_header(const RouxSourceInput *input, const Candidate *candidate)
{
    const RouxSample *sample = &candidate->sample;
    for (size_t i = candidate->header + 1; i + 1 < MIN(sample->n_rows, MAX_TITLE_ROWS); i++) {
        const RouxSampleRow *row = &sample->rows[i];
        uint64_t over_values = row->words & row[1].typed;
        bool is_second_row = i == candidate->header + 1 && (over_values & (over_values - 1));
        if ((row->follows_gap || is_second_row) && stands_out(sample, i)) {
            roux_survey_notice(input->survey,
                               "%s: line %ld is taken as data, although it looks like a header; if "
                               "it is, set skip_rows = %ld",
                               input->file->shown, row->start.n_lines_before + 1,
                               row->start.n_lines_before);
            return;
        }
    }
}

/* For a file of one column: each row has as many words as the header, and several are values. */
static bool explain_spaces(const RouxSourceInput *input, const Candidate *best, RouxError **err)
{
    RouxSample sample;
    if (best->sample.n_rows < 2 || best->sample.rows[1].typed)
        return true;
    if (!roux_sample_take(input, ' ', &sample, err))
        return false;
    bool is_table = sample.n_rows > 1;
    for (size_t i = 1; is_table && i < sample.n_rows; i++) {
        const RouxSampleRow *row = &sample.rows[i];
        is_table = row->n_filled == sample.rows[0].n_filled && (row->typed & (row->typed - 1));
    }
    if (is_table) {
        roux_survey_notice(input->survey,
                           "%s: it is read as one column; if one space parts each field from the "
                           "next, set delimiter = \" \"",
                           input->file->shown);
    }
    return true;
}

static size_t common_width(const Candidate *candidate)
{
    const RouxSample *sample = &candidate->sample;
    for (size_t i = candidate->header + 1; i < sample->n_rows; i++) {
        if (sample->rows[i].width != sample->rows[sample->n_rows - 1].width)
            return 0;
    }
    return sample->rows[sample->n_rows - 1].width;
}

bool roux_csv_layout_find(const RouxSourceInput *input, RouxCsvLayout *layout, RouxError **err)
{
    char delimiter = '\0';
    if (input->settings->has_delimiter)
        delimiter = input->settings->delimiter;
    Candidate best;
    if (!skip_lines(input, &delimiter, err) || !choose(input, delimiter, &best, err))
        return false;
    *layout = (RouxCsvLayout){.delimiter = best.sample.delimiter};
    if (best.sample.n_rows == 0)
        return true;
    if (best.is_unclear && (best.is_plausible || best.sample.rows[0].width == best.sample.width))
        return fail_unclear(input, &best, err);
    if (best.is_unclear)
        best.header = 0;
    if (is_header_sought(input->settings)) {
        explain_header(input, &best);
        explain_second_header(input, &best);
    }
    if (!delimiter && best.sample.width == 1 && !explain_spaces(input, &best, err))
        return false;
    layout->width = common_width(&best);
    for (size_t i = best.header; i < best.sample.n_rows; i++)
        layout->extent = MAX(layout->extent, best.sample.rows[i].extent);
    if (input->settings->header)
        roux_lines_seek(input->lines, best.sample.rows[best.header].start);
    return true;
}
