/* Reading a place. A careful read surveys the whole of it, plans, and then converts in a second
 * pass. A hopeful one plans from the head, and surveys the rest as it converts: should the plan
 * change, it completes the survey and leaves that on the connection for the next try. */
#include "connectors/files/conn.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/type.h"
#include "connectors/files/ahead.h"
#include "connectors/files/convert.h"
#include "connectors/files/file_limits.h"
#include "connectors/files/together.h"

enum { HEAD_RECORDS = 20000, HEAD_BYTES = 4 * ROUX_MB };

typedef struct {
    RouxReader reader;
    RouxFilesConn *conn;
    char *name;
    char *key; /* the same only for the same request, of unchanged files */
    RouxReader **rejects_out;
    bool is_guessing;
    RouxSchema *traced_schema; /* the plan's with two more columns; may be NULL */

    /* The filling thread's, while it runs. */
    RouxScanInput input;
    RouxPlan *plan;
    RouxRejects *rejects;
    RouxFileScan scan;
    RouxValue *values;
    RouxAhead *ahead;
} FileReader;

static RouxPlan *make_plan(FileReader *self, RouxError **err)
{
    RouxScanInput *input = &self->input;
    RouxPlan *plan =
        roux_plan_new(input->survey, &input->spellings, input->settings->file_column, err);
    if (!plan)
        roux_error_at(err, self->name, 0);
    return plan;
}

static bool check_guess(FileReader *self, RouxError **err)
{
    if (!self->is_guessing)
        return true;
    g_autoptr(RouxPlan) plan = make_plan(self, NULL);
    return (plan && roux_plan_agrees(self->plan, plan)) ||
           roux_error_set(err, ROUX_ERROR_RESTART,
                          "the first rows of \"%s\" did not show its columns' types", self->name);
}

static void append_trace(const RouxFileScan *scan, RouxColumnBuilder *columns)
{
    roux_append_bytes(&columns[0], scan->file->shown, strlen(scan->file->shown));
    roux_append_i64(&columns[1], scan->record.source.number);
}

static bool fill_batch(void *data, RouxBuilder *builder, RouxError **err)
{
    FileReader *self = data;
    RouxFileScan *scan = &self->scan;
    const RouxPlan *plan = self->plan;
    size_t n_rows = 0;
    size_t n_bytes = 0;
    while (n_rows < ROUX_BATCH_ROWS && n_bytes < ROUX_BATCH_BYTES) {
        RouxNext next = roux_file_scan_next(scan, err);
        if (next == ROUX_NEXT_FAILED)
            return false;
        if (next == ROUX_NEXT_END)
            break;
        const char *label = self->input.settings->file_column ? scan->file->label : NULL;
        const RouxRecordCell *misfit = roux_convert_record(
            plan, &self->input.spellings, &scan->record, label, self->values, builder);
        if (misfit) {
            int spelling = misfit->column < plan->n_columns
                               ? plan->columns[misfit->column].reading.spelling
                               : 0;
            if (!check_guess(self, err) || !roux_file_scan_reject(scan, misfit, spelling, err))
                return false;
            continue;
        }
        if (self->traced_schema)
            append_trace(scan, builder->columns + plan->schema->n_fields);
        n_rows++;
        n_bytes += scan->record.n_bytes + plan->schema->n_fields * sizeof(int64_t);
    }
    return check_guess(self, err);
}

static void give_notices(FileReader *self, const GPtrArray *notices)
{
    for (guint i = 0; i < notices->len; i++) {
        const char *notice = notices->pdata[i];
        if (g_hash_table_add(self->conn->notices, g_strconcat(self->name, "\n", notice, NULL)))
            roux_monitor_notice(self->input.monitor, "%s", notice);
    }
}

/* For a complete survey. */
static RouxPlan *make_final_plan(FileReader *self, RouxError **err)
{
    give_notices(self, self->input.survey->notices);
    RouxPlan *plan = make_plan(self, err);
    if (plan)
        give_notices(self, plan->notices);
    return plan;
}

static bool finish(FileReader *self, RouxError **err)
{
    if (self->is_guessing)
        roux_plan_free(make_final_plan(self, NULL));
    int64_t n_rejected = self->scan.n_rejected;
    if (n_rejected > 0 && !self->scan.file->excerpt) {
        g_autofree char *count = roux_count_text(n_rejected);
        roux_monitor_notice(self->input.monitor, "%s: %s bad %s left out, as max_rejects allows",
                            self->name, count, n_rejected == 1 ? "row is" : "rows are");
    }
    return !self->rejects || (*self->rejects_out = roux_rejects_read(self->rejects, err));
}

static bool prepare_restart(FileReader *self, RouxError **err)
{
    self->scan.rejects = NULL;
    if (!roux_file_scan_to_end(&self->scan, err))
        return false;
    g_hash_table_insert(self->conn->surveys, g_strdup(self->key),
                        roux_survey_ref(self->input.survey));
    return true;
}

static RouxRead file_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    FileReader *self = (FileReader *)reader;
    if (!roux_monitor_check(self->input.monitor, err) ||
        (!self->ahead && !(self->ahead = roux_ahead_start(reader->schema, fill_batch, self, err))))
        return ROUX_READ_FAILED;
    g_autoptr(RouxError) error = NULL;
    RouxRead read = roux_ahead_next(self->ahead, batch, &error);
    if (read == ROUX_READ_END && !finish(self, err))
        return ROUX_READ_FAILED;
    if (error && (error->code != ROUX_ERROR_RESTART || prepare_restart(self, err)))
        roux_error_take(err, g_steal_pointer(&error));
    return read;
}

static void file_close(RouxReader *reader)
{
    FileReader *self = (FileReader *)reader;
    RouxScanInput *input = &self->input;
    roux_ahead_stop(self->ahead);
    roux_file_scan_clear(&self->scan);
    roux_rejects_free(self->rejects);
    roux_plan_free(self->plan);
    roux_schema_free(self->traced_schema);
    roux_survey_unref(input->survey);
    roux_spellings_clear(&input->spellings);
    roux_schema_free(input->written);
    roux_file_settings_free(input->settings);
    g_ptr_array_unref(input->files);
    g_free(self->values);
    g_free(self->key);
    g_free(self->name);
    g_free(self);
}

static RouxFileSettings *read_settings(const RouxPlace *place, const GPtrArray *files,
                                       RouxError **err)
{
    const RouxFile *first = files->pdata[0];
    g_autoptr(RouxFileSettings) settings =
        roux_file_settings_new(place->options, first->shown, err);
    for (guint i = 1; settings && i < files->len; i++) {
        const RouxFile *file = files->pdata[i];
        RouxFileFormat format = settings->format;
        if (!roux_file_format(place->options, file->shown, &format, err))
            return NULL;
        if ((format == ROUX_FILE_JSON_LINES) != (settings->format == ROUX_FILE_JSON_LINES)) {
            roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" and \"%s\" are of different formats",
                           first->shown, file->shown);
            roux_error_hint(err, "Narrow the glob \"%s\" to one extension.", place->name);
            return NULL;
        }
    }
    if (settings && first->excerpt && first->excerpt->delimiter) {
        settings->delimiter = first->excerpt->delimiter;
        settings->has_delimiter = true;
        settings->skip_rows = first->excerpt->n_title_lines;
    }
    return g_steal_pointer(&settings);
}

/* The request's types, and then the options' for other columns. */
static RouxSchema *merge_types(const RouxSchema *requested, const RouxSchema *optional)
{
    RouxSchema *types = requested ? roux_schema_copy(requested) : roux_schema_new();
    for (size_t i = 0; optional && i < optional->n_fields; i++) {
        const RouxField *field = &optional->fields[i];
        if (roux_schema_find(types, field->name) < 0)
            roux_schema_add(types, field->name, field->type);
    }
    return types;
}

static void add_suggestions(RouxSchema *types, const RouxSchema *suggested)
{
    for (size_t i = 0; suggested && i < suggested->n_fields; i++)
        if (roux_schema_find(types, suggested->fields[i].name) < 0)
            roux_schema_add(types, suggested->fields[i].name, suggested->fields[i].type)->inferred =
                true;
}

static bool keep_parts(GPtrArray *files, char *const *parts, RouxError **err)
{
    if (!parts)
        return true;
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (char *const *part = parts; *part; part++)
        g_hash_table_add(wanted, *part);
    for (guint i = files->len; i-- > 0;)
        if (!g_hash_table_remove(wanted, ((RouxFile *)files->pdata[i])->label))
            g_ptr_array_remove_index(files, i);
    for (char *const *part = parts; *part; part++)
        if (g_hash_table_contains(wanted, *part))
            return roux_error_set(err, ROUX_ERROR_NOT_FOUND,
                                  "file \"%s\" was removed during the build", *part);
    return true;
}

/* Of a request for the first `n_files` files. */
static char *make_key(const RouxScanInput *input, const RouxSchema *declared, guint n_files)
{
    g_autoptr(json_t) request = json_pack("[Oob]", input->settings->options,
                                          roux_schema_to_json(declared), input->written != NULL);
    g_autofree char *request_text = json_dumps(request, JSON_SORT_KEYS);
    g_autoptr(GString) text = g_string_new(request_text);
    for (guint i = 0; i < n_files; i++) {
        const RouxFile *file = input->files->pdata[i];
        g_string_append_printf(text, "\n%s %s", file->stamp.text, file->path);
    }
    return roux_hash(text->str, text->len);
}

static bool survey_with_other_parts(FileReader *self, const RouxSchema *declared, RouxError **err)
{
    const RouxConnSettings *settings = self->conn->settings;
    g_autoptr(GPtrArray) all = roux_files_match(settings->base_dir, self->name, err);
    if (!all || all->len == self->input.files->len)
        return all != NULL;
    g_autofree char *key = make_key(&self->input, declared, 0);
    g_autofree char *memo =
        settings->state_dir ? g_build_filename(settings->state_dir, "typings", key, NULL) : NULL;
    return roux_survey_together(&self->input, all, memo, err);
}

static bool survey_and_plan(FileReader *self, bool hopeful, RouxError **err)
{
    const RouxSurvey *survey = self->input.survey;
    g_auto(RouxFileScan) scan = {.input = &self->input};
    while (hopeful && !survey->is_complete && scan.n_records < HEAD_RECORDS &&
           scan.n_bytes < HEAD_BYTES) {
        if (roux_file_scan_next(&scan, err) == ROUX_NEXT_FAILED)
            return false;
    }
    self->is_guessing = hopeful && !survey->is_complete && (self->plan = make_plan(self, NULL));
    if (self->is_guessing)
        return true;
    return (survey->is_complete || roux_file_scan_to_end(&scan, err)) &&
           (self->plan = make_final_plan(self, err));
}

static GPtrArray *find_files(const RouxFilesConn *conn, const RouxReadRequest *request,
                             RouxError **err)
{
    const char *name = request->place.name;
    if (request->excerpt)
        return roux_files_of_excerpt(name, request->excerpt, err);
    g_autoptr(GPtrArray) files = roux_files_match(conn->settings->base_dir, name, err);
    if (!files || !keep_parts(files, request->parts, err) ||
        (files->len == 1 && !roux_file_pin(files->pdata[0], err)))
        return NULL;
    return g_steal_pointer(&files);
}

RouxReader *roux_files_read(RouxConn *conn, const RouxReadRequest *request, RouxError **err)
{
    RouxFilesConn *files_conn = (RouxFilesConn *)conn;
    const RouxPlace *place = &request->place;
    g_autoptr(GPtrArray) files = find_files(files_conn, request, err);
    RouxFileSettings *settings = files ? read_settings(place, files, err) : NULL;
    if (!settings)
        return NULL;

    FileReader *self = g_new(FileReader, 1);
    *self = (FileReader){
        .reader = {.next = file_next, .close = file_close},
        .conn = files_conn,
        .name = g_strdup(place->name),
        .rejects_out = request->rejects,
        .input = {.files = g_steal_pointer(&files),
                  .settings = settings,
                  .written = request->as_written ? roux_schema_copy(request->types) : NULL,
                  .monitor = conn->monitor},
        .rejects = request->rejects && settings->max_rejects >= 0 ? roux_rejects_new() : NULL,
    };
    g_autoptr(RouxReader) reader = &self->reader;
    roux_spellings_init(&self->input.spellings, settings);
    g_autoptr(RouxSchema) declared = merge_types(request->types, settings->types);
    add_suggestions(declared, request->suggested_types);
    self->key = make_key(&self->input, declared, self->input.files->len);
    RouxSurvey *known = g_hash_table_lookup(files_conn->surveys, self->key);
    self->input.survey = known ? roux_survey_ref(known) : roux_survey_new(declared);
    if ((request->parts && !survey_with_other_parts(self, declared, err)) ||
        !survey_and_plan(self, request->hopeful, err))
        return NULL;

    self->reader.schema = self->plan->schema;
    if (request->traced) {
        self->reader.schema = self->traced_schema = roux_schema_copy(self->plan->schema);
        roux_schema_add(self->traced_schema, "file", roux_type(ROUX_TEXT));
        roux_schema_add(self->traced_schema, "line", roux_type(ROUX_INTEGER));
    }
    self->values = g_new(RouxValue, self->plan->n_columns);
    self->scan = (RouxFileScan){.input = &self->input, .rejects = self->rejects};
    return g_steal_pointer(&reader);
}
