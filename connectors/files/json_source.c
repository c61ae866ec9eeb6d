/* JSON lines through yajl: an object a line. A nested object's keys become columns named "a.b".
 * An array stays JSON text, as does an object whose column has a declared type. */
#include "connectors/files/source.h"

#include "base/json_faults.h"
#include "connectors/files/file_limits.h"

typedef struct {
    size_t path_length; /* of the object's own key, and the point after it */
    long column;        /* of that key; -1 for the row */
} OpenObject;

typedef struct {
    long last_line;  /* that gave it a value */
    bool has_fields; /* its value was an object with keys */
} KeyState;

typedef struct {
    RouxRecordSource source;
    RouxSourceInput input;
    yajl_handle yajl;
    GArray *keys;      /* KeyState, by column */
    GArray *null_keys; /* the columns that this line names without a value */
    int next_suffix;
    RouxError *failure; /* one that no reject can get past */

    RouxRecord *record;
    GString *path;
    OpenObject objects[ROUX_MAX_NESTING];
    size_t n_objects;
    size_t text_depth, text_start; /* inside a value that stays JSON text */
    bool is_row_done;
} JsonSource;

static KeyState *key_state(JsonSource *self, long column)
{
    if ((guint)column >= self->keys->len)
        g_array_set_size(self->keys, (guint)column + 1);
    return &g_array_index(self->keys, KeyState, column);
}

static long add_column(JsonSource *self)
{
    RouxSurvey *survey = self->input.survey;
    const char *key = self->path->str;
    g_autofree char *stem =
        *key ? g_strdup(key) : g_strdup_printf("column_%zu", survey->n_columns + 1);
    g_autofree char *name = roux_distinct_name(survey->by_folded_name, stem, &self->next_suffix);
    long column = roux_survey_add(survey, key, name, &self->failure);
    if (column < 0) {
        roux_error_hint(&self->failure, "To keep an object as JSON text, declare it in types: "
                                        "{ payload = \"text\" }.");
    } else if (strcmp(name, key) != 0) {
        survey->columns[column].notice = g_strdup_printf(
            "%s, line %ld: the key \"%s\" is %s, so its column is \"%s\"", self->input.file->shown,
            self->record->source.number, key, *key ? "like another but for case" : "empty", name);
    }
    return column;
}

static long find_column(JsonSource *self)
{
    long column = roux_survey_find_key(self->input.survey, self->path->str);
    return column >= 0 ? column : add_column(self);
}

/* yajl's callbacks go on while they return true. */
static bool fail_not_an_object(JsonSource *self)
{
    roux_error_set(&self->record->fault, ROUX_ERROR_DATA, "the line is not one JSON object");
    return roux_error_hint(
        &self->record->fault,
        "In JSON lines each line is one whole object, with no array around them.");
}

/* NULL bytes are a NULL. */
static int add_value(JsonSource *self, const void *bytes, size_t length, bool is_string)
{
    if (self->text_depth > 0)
        return true;
    if (self->n_objects == 0)
        return fail_not_an_object(self);
    long column = find_column(self);
    if (column < 0)
        return false;
    RouxRecord *record = self->record;
    KeyState *key = key_state(self, column);
    if (key->last_line == record->source.number) {
        return roux_error_set(&record->fault, ROUX_ERROR_DATA, "the key \"%s\" is there twice",
                              self->path->str);
    }
    key->last_line = record->source.number;
    if (length > (size_t)ROUX_MAX_FIELD_MB * ROUX_MB) {
        return roux_error_set(&record->fault, ROUX_ERROR_LIMIT,
                              "field \"%s\" is longer than the limit of %d MB", self->path->str,
                              ROUX_MAX_FIELD_MB);
    }
    if (bytes)
        roux_record_add(record, (size_t)column, bytes, length)->is_string = is_string;
    else
        g_array_append_val(self->null_keys, column);
    return true;
}

static int on_null(void *data)
{
    return add_value(data, NULL, 0, false);
}

static int on_boolean(void *data, int value)
{
    const char *text = value ? "true" : "false";
    return add_value(data, text, strlen(text), false);
}

/* As text, so that no digit is lost before the column's type is known. */
static int on_number(void *data, const char *text, size_t length)
{
    return add_value(data, text, length, false);
}

static int on_string(void *data, const unsigned char *text, size_t length)
{
    return add_value(data, text, length, true);
}

static int on_key(void *data, const unsigned char *text, size_t length)
{
    JsonSource *self = data;
    if (self->text_depth > 0)
        return true;
    if (memchr(text, '\0', length))
        return roux_error_set(&self->record->fault, ROUX_ERROR_DATA, "a key has a NUL character");
    const OpenObject *object = &self->objects[self->n_objects - 1];
    if (object->column >= 0)
        key_state(self, object->column)->has_fields = true;
    g_string_truncate(self->path, object->path_length);
    g_string_append_len(self->path, (const char *)text, (gssize)length);
    return true;
}

static bool check_depth(JsonSource *self)
{
    return self->n_objects + self->text_depth < ROUX_MAX_NESTING ||
           roux_error_set(&self->record->fault, ROUX_ERROR_LIMIT,
                          "the nesting is deeper than the limit of %d", ROUX_MAX_NESTING);
}

static int open_text(void *data)
{
    JsonSource *self = data;
    if (self->n_objects == 0)
        return fail_not_an_object(self);
    if (!check_depth(self))
        return false;
    if (self->text_depth++ == 0)
        self->text_start = yajl_get_bytes_consumed(self->yajl) - 1;
    return true;
}

static int close_text(void *data)
{
    JsonSource *self = data;
    self->text_depth--;
    return add_value(self, self->record->source.text + self->text_start,
                     yajl_get_bytes_consumed(self->yajl) - self->text_start, true);
}

static int open_object(void *data)
{
    JsonSource *self = data;
    if (self->text_depth > 0)
        return open_text(self);
    if (self->is_row_done)
        return fail_not_an_object(self);
    if (self->n_objects == 0) {
        self->objects[self->n_objects++] = (OpenObject){0, -1};
        return true;
    }
    long column = find_column(self);
    if (column < 0 || !check_depth(self))
        return false;
    if (self->input.survey->columns[column].is_declared)
        return open_text(self);
    g_array_append_val(self->null_keys, column);
    g_string_append_c(self->path, '.');
    self->objects[self->n_objects++] = (OpenObject){self->path->len, column};
    return true;
}

static int close_object(void *data)
{
    JsonSource *self = data;
    if (self->text_depth > 0)
        return close_text(self);
    self->is_row_done = --self->n_objects == 0;
    return true;
}

static void start_parser(JsonSource *self)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = open_object,
        .yajl_map_key = on_key,
        .yajl_end_map = close_object,
        .yajl_start_array = open_text,
        .yajl_end_array = close_text,
    };
    g_clear_pointer(&self->yajl, yajl_free);
    self->yajl = yajl_alloc(&callbacks, NULL, self);
    yajl_config(self->yajl, yajl_allow_multiple_values, 1);
    yajl_config(self->yajl, yajl_dont_validate_strings, 1); /* the lines are valid UTF-8 */
}

static void parse_line(JsonSource *self)
{
    RouxRecord *record = self->record;
    self->n_objects = self->text_depth = 0;
    self->is_row_done = false;
    g_array_set_size(self->null_keys, 0);
    yajl_status status =
        yajl_parse(self->yajl, (const unsigned char *)record->source.text, record->source.length);
    size_t offset = yajl_get_bytes_consumed(self->yajl);
    if (status == yajl_status_ok) /* a line break ends whatever was begun after the object */
        status = yajl_parse(self->yajl, (const unsigned char *)"\n", 1);
    if (status == yajl_status_error)
        roux_json_fail_syntax(self->yajl, record->source.text, MIN(offset, record->source.length),
                              &record->fault);
    else if (status == yajl_status_ok && !self->is_row_done)
        fail_not_an_object(self);
    else if (status == yajl_status_ok)
        roux_json_check_surrogates(record->source.text, record->source.length, &record->fault);
    if (record->fault)
        start_parser(self);
}

/* A key that is only ever null is a column, unless it is also an object, whose keys are. */
static void want_null_keys(JsonSource *self)
{
    RouxSurvey *survey = self->input.survey;
    for (guint i = 0; !survey->is_complete && i < self->null_keys->len; i++) {
        long index = g_array_index(self->null_keys, long, i);
        RouxFileColumn *column = &survey->columns[index];
        column->is_parent |= key_state(self, index)->has_fields;
        column->is_wanted = column->is_declared || !column->is_parent;
    }
}

static bool is_blank(const RouxLine *line)
{
    const char *text = line->text;
    size_t length = line->length;
    roux_trim_spaces(&text, &length);
    return length == 0;
}

static RouxNext json_next(RouxRecordSource *source, RouxRecord *record, RouxError **err)
{
    JsonSource *self = (JsonSource *)source;
    roux_record_reset(record);
    self->record = record;
    do {
        roux_lines_forget(self->input.lines);
        RouxNext next = roux_lines_next(self->input.lines, &record->source, err);
        if (next != ROUX_NEXT_FOUND)
            return next;
    } while (record->source.number <= self->input.settings->skip_rows || is_blank(&record->source));
    parse_line(self);
    if (self->failure) {
        roux_error_take(err, g_steal_pointer(&self->failure));
        roux_error_at(err, self->input.file->shown, record->source.number);
        return ROUX_NEXT_FAILED;
    }
    if (!record->fault)
        want_null_keys(self);
    return ROUX_NEXT_FOUND;
}

static void json_close(RouxRecordSource *source)
{
    JsonSource *self = (JsonSource *)source;
    yajl_free(self->yajl);
    g_array_unref(self->keys);
    g_array_unref(self->null_keys);
    g_string_free(self->path, true);
    g_free(self);
}

RouxRecordSource *roux_json_source_open(const RouxSourceInput *input)
{
    JsonSource *self = g_new(JsonSource, 1);
    *self = (JsonSource){.source = {json_next, json_close},
                         .input = *input,
                         .keys = g_array_new(false, true, sizeof(KeyState)),
                         .null_keys = g_array_new(false, false, sizeof(long)),
                         .path = g_string_new(NULL)};
    start_parser(self);
    return &self->source;
}
