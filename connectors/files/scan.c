#include "connectors/files/scan.h"

#include "base/text.h"
#include "base/type.h"

static void close_file(RouxFileScan *scan)
{
    if (scan->source)
        scan->source->close(scan->source);
    scan->source = NULL;
    g_clear_pointer(&scan->lines, roux_lines_close);
}

void roux_file_scan_clear(RouxFileScan *scan)
{
    close_file(scan);
    roux_record_clear(&scan->record);
}

static bool open_next_file(RouxFileScan *scan, RouxError **err)
{
    RouxScanInput *input = scan->input;
    scan->file = input->files->pdata[scan->n_opened++];
    scan->lines = roux_lines_open(scan->file, input->settings->encoding, input->monitor, err);
    if (!scan->lines)
        return false;
    RouxSourceInput source = {scan->file,
                              input->settings,
                              input->written,
                              &input->spellings,
                              input->survey,
                              scan->lines,
                              scan->n_opened > input->survey->n_files};
    scan->source = input->settings->format == ROUX_FILE_JSON_LINES
                       ? roux_json_source_open(&source)
                       : roux_csv_source_open(&source, err);
    return scan->source != NULL;
}

static RouxNext next_record(RouxFileScan *scan, RouxError **err)
{
    for (;;) {
        if (scan->source) {
            RouxNext next = scan->source->next(scan->source, &scan->record, err);
            if (next != ROUX_NEXT_END)
                return next;
            close_file(scan);
        }
        if (scan->n_opened == scan->input->files->len)
            return ROUX_NEXT_END;
        if (!open_next_file(scan, err))
            return ROUX_NEXT_FAILED;
    }
}

static bool reject(RouxFileScan *scan, RouxError **err)
{
    RouxRecord *record = &scan->record;
    int64_t max_rejects = scan->input->settings->max_rejects;
    if (++scan->n_rejected <= max_rejects)
        return !scan->rejects || roux_rejects_add(scan->rejects, scan->file, record, err);
    roux_error_take(err, g_steal_pointer(&record->fault));
    roux_error_at(err, scan->file->shown, record->source.number);
    if (max_rejects >= 0) {
        roux_error_wrap(err, "more rows are bad than max_rejects = %" G_GINT64_FORMAT " allows",
                        max_rejects);
    }
    return false;
}

/* The part of a hint that names an option under which the cell may fit; else empty. */
static const char *advise_option(const RouxFileScan *scan, const RouxRecordCell *cell,
                                 RouxType type, char decimal)
{
    RouxFamily family = roux_family_of(type.kind);
    if (family == ROUX_FAMILY_DATE)
        return "set date_format, ";
    char other = decimal == ',' ? '.' : ',';
    if (family != ROUX_FAMILY_NUMBER || scan->input->settings->format == ROUX_FILE_JSON_LINES ||
        !roux_spellings_would_fit(&scan->input->spellings, other, type,
                                  roux_record_text(&scan->record, cell), cell->length))
        return "";
    return other == ',' ? "set decimal to \",\", " : "set decimal to \".\", ";
}

static void set_cell_fault(RouxFileScan *scan, const RouxRecordCell *cell, char decimal)
{
    RouxRecord *record = &scan->record;
    const RouxFileColumn *column = &scan->input->survey->columns[cell->column];
    RouxType type = column->declared;
    g_autofree char *value = roux_excerpt(roux_record_text(record, cell), cell->length);
    roux_error_set(&record->fault, ROUX_ERROR_DATA, "\"%s\" in column \"%s\" does not fit type %s",
                   value, column->name, roux_type_name(type).text);
    roux_error_hint(&record->fault,
                    "Mend the value or the type, %slist it in null_values, or set max_rejects to "
                    "set such rows aside.",
                    advise_option(scan, cell, type, decimal));
}

bool roux_file_scan_reject(RouxFileScan *scan, const RouxRecordCell *cell, int spelling,
                           RouxError **err)
{
    if (!scan->input->survey->columns[cell->column].is_declared) {
        roux_error_set(err, ROUX_ERROR_DATA, "the file changed while it was being read");
        return roux_error_at(err, scan->file->shown, scan->record.source.number);
    }
    set_cell_fault(scan, cell, scan->input->spellings.list[spelling].number_format.decimal);
    return reject(scan, err);
}

static void apply_text_options(const RouxFileSettings *settings, RouxRecord *record)
{
    size_t n_kept = 0;
    for (size_t i = 0; i < record->n_cells; i++) {
        RouxRecordCell cell = record->cells[i];
        const char *text = roux_record_text(record, &cell);
        size_t length = cell.length;
        if (roux_file_is_null_value(settings, text, length))
            continue;
        roux_unescape_formula(settings, &text, &length);
        cell.offset += cell.length - (uint32_t)length;
        cell.length = (uint32_t)length;
        record->cells[n_kept++] = cell;
    }
    record->n_cells = n_kept;
}

static bool fits_some_spelling(RouxSpellings *spellings, RouxType type, const char *text,
                               size_t length)
{
    RouxFamily family = roux_family_of(type.kind);
    RouxValue value;
    for (int i = 0; i < spellings->n; i++) {
        RouxReading reading = {type, i, true};
        if ((family == ROUX_N_FAMILIES ? i == 0 : spellings->list[i].family == family) &&
            roux_spellings_read(spellings, &reading, text, length, &value))
            return true;
    }
    return false;
}

/* A row that is sure to be rejected, such as a totals row, must not sway other columns' types. */
static void check_declared_cells(RouxFileScan *scan)
{
    RouxRecord *record = &scan->record;
    for (size_t i = 0; i < record->n_cells && !record->fault; i++) {
        const RouxRecordCell *cell = &record->cells[i];
        const RouxFileColumn *column = &scan->input->survey->columns[cell->column];
        if (column->is_declared && column->declared.kind != ROUX_TEXT &&
            !fits_some_spelling(&scan->input->spellings, column->declared,
                                roux_record_text(record, cell), cell->length))
            set_cell_fault(scan, cell, scan->input->settings->number_format.decimal);
    }
}

RouxNext roux_file_scan_next(RouxFileScan *scan, RouxError **err)
{
    const RouxFileSettings *settings = scan->input->settings;
    RouxSurvey *survey = scan->input->survey;
    RouxRecord *record = &scan->record;
    RouxNext next = ROUX_NEXT_FOUND;
    while ((next = next_record(scan, err)) == ROUX_NEXT_FOUND) {
        scan->n_bytes += (int64_t)record->source.full_length;
        bool is_new = ++scan->n_records > survey->n_records && !survey->is_complete;
        if (is_new)
            survey->n_records++;
        if (!record->fault && (settings->null_values[0] || settings->escape_formulas))
            apply_text_options(settings, record);
        if (settings->max_rejects > 0)
            check_declared_cells(scan);
        if (!record->fault) {
            if (is_new)
                roux_survey_observe(survey, &scan->input->spellings, scan->file, record);
            return next;
        }
        if (!reject(scan, err))
            return ROUX_NEXT_FAILED;
    }
    if (next == ROUX_NEXT_END && !survey->is_complete)
        roux_survey_complete(survey);
    return next;
}

bool roux_file_scan_to_end(RouxFileScan *scan, RouxError **err)
{
    RouxNext next = ROUX_NEXT_FOUND;
    while (next == ROUX_NEXT_FOUND)
        next = roux_file_scan_next(scan, err);
    return next == ROUX_NEXT_END;
}
