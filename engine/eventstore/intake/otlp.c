/* yajl finds where each record, resource and scope lies, and only those are read as trees. */
#include "eventstore/intake/otlp.h"

#include "base/json_faults.h"
#include "base/text.h"
#include "eventstore/intake/json_line.h"
#include "eventstore/intake/otlp_fields.h"

/* What is open: {"resourceLogs": [{"scopeLogs": [{"logRecords": [{ */
enum { IN_REQUEST = 1, IN_RESOURCE_LOGS = 3, IN_SCOPE_LOGS = 5, IN_RECORD = 7 };

/* For each object around a record: the list that leads on, and what describes the records in it. */
static const struct {
    const char *list, *proto_list, *head;
} levels[] = {{"resourceLogs", "resource_logs", NULL},
              {"scopeLogs", "scope_logs", "resource"},
              {"logRecords", "log_records", "scope"}};

/* What older senders call "scopeLogs" and "scope". */
static const char *const legacy_lists[] = {"instrumentationLibraryLogs",
                                           "instrumentation_library_logs", NULL};
static const char *const legacy_heads[] = {"instrumentationLibrary", "instrumentation_library",
                                           NULL};

typedef struct {
    uint32_t start, length;
} Slice;

typedef struct {
    Slice record, scope;
    bool is_legacy;
} Pending;

typedef enum { NEXT_OTHER, NEXT_LIST, NEXT_HEAD } Next;

typedef struct {
    RouxPacker *packer;
    const char *text;
    yajl_handle yajl;
    RouxError *failure;

    size_t depth, n_passed; /* the second counts what is open within a value that is passed over */
    Next next;
    Slice *passed; /* where to note that value; may be NULL */
    bool has_logs, has_others;

    /* A resource or scope may come after its records, so they wait for the end of its list. */
    Slice resource, scope, record;
    GArray *pending;
    size_t first_of_scope;
    bool is_in_legacy_list;
    int64_t n_records;
    size_t n_event_bytes;
    RouxOtlpFields *fields;
} Reader;

static bool add_part(Reader *self, Slice slice, RouxOtlpPart part, RouxError **fault)
{
    if (slice.length > (size_t)ROUX_MAX_OTLP_PART_MB << 20)
        return roux_error_set(fault, ROUX_ERROR_LIMIT,
                              "it, its resource or its scope is larger than the limit of %d MB",
                              ROUX_MAX_OTLP_PART_MB);
    return roux_otlp_fields_set(self->fields, part, self->text + slice.start, slice.length, fault);
}

/* `fault` is that of its resource or scope, and may be NULL. */
static bool pack_record(Reader *self, Slice record, const RouxError *fault)
{
    g_autoptr(RouxError) own = NULL;
    self->n_records++;
    if (!fault && add_part(self, record, ROUX_OTLP_RECORD, &own)) {
        RouxOtlpEvent event = roux_otlp_fields_event(self->fields);
        self->n_event_bytes += event.n_bytes;
        roux_packer_add(self->packer, event.members, event.n, self->n_records, &own);
    }
    if (fault || own)
        roux_packer_reject(self->packer, self->n_records, (fault ? fault : own)->message, NULL, 0);
    return self->n_event_bytes <= (size_t)ROUX_MAX_OTLP_EVENTS_MB << 20 ||
           roux_error_set(&self->failure, ROUX_ERROR_LIMIT,
                          "with their resources, the records are larger than the limit of %d MB",
                          ROUX_MAX_OTLP_EVENTS_MB);
}

/* A sender may give its records under both names, and then the protocol has the old ones ignored.
 */
static void drop_legacy_twins(GArray *pending)
{
    Pending *all = (Pending *)pending->data;
    guint n_current = 0;
    for (size_t i = 0; i < pending->len; i++)
        if (!all[i].is_legacy)
            all[n_current++] = all[i];
    if (n_current)
        g_array_set_size(pending, n_current);
}

static bool pack_pending(Reader *self)
{
    g_autoptr(RouxError) of_resource = NULL;
    g_autoptr(RouxError) of_scope = NULL;
    add_part(self, self->resource, ROUX_OTLP_RESOURCE, &of_resource);
    drop_legacy_twins(self->pending);
    const Pending *pending = (const Pending *)self->pending->data;
    for (size_t i = 0; i < self->pending->len; i++) {
        if (!of_resource && (i == 0 || pending[i].scope.start != pending[i - 1].scope.start)) {
            g_clear_pointer(&of_scope, roux_error_free);
            add_part(self, pending[i].scope, ROUX_OTLP_SCOPE, &of_scope);
        }
        if (!pack_record(self, pending[i].record, of_resource ? of_resource : of_scope))
            return false;
        /* The answer names the bad records, and no file keeps them. */
        g_string_truncate(roux_packer_haul(self->packer)->rejects, 0);
    }
    g_array_set_size(self->pending, 0);
    self->first_of_scope = 0;
    self->resource = (Slice){0};
    return true;
}

static void end_scope(Reader *self)
{
    for (; self->first_of_scope < self->pending->len; self->first_of_scope++)
        g_array_index(self->pending, Pending, self->first_of_scope).scope = self->scope;
    self->scope = (Slice){0};
}

/* yajl's callbacks go on while they return true. */

static bool is_in_list(const Reader *self)
{
    return self->depth % 2 == 0;
}

static bool fail_on_shape(Reader *self)
{
    if (self->depth == 0)
        return roux_error_set(&self->failure, ROUX_ERROR_DATA, "the body is not a JSON object");
    size_t level = (self->depth - 1) / 2;
    bool is_head = !is_in_list(self) && self->next == NEXT_HEAD;
    return roux_error_set(&self->failure, ROUX_ERROR_DATA, "\"%s\" is not %s",
                          is_head ? levels[level].head : levels[level].list,
                          is_head ? "an object" : "a list of objects");
}

static int on_key(void *data, const unsigned char *text, size_t length)
{
    Reader *self = data;
    if (self->n_passed)
        return true;
    g_autofree char *key = g_strndup((const char *)text, length);
    size_t level = self->depth / 2;
    bool is_list =
        g_str_equal(key, levels[level].list) || g_str_equal(key, levels[level].proto_list);
    bool is_head = g_strcmp0(key, levels[level].head) == 0 ||
                   (self->depth == IN_SCOPE_LOGS && g_strv_contains(legacy_heads, key));
    if (self->depth == IN_RESOURCE_LOGS) {
        self->is_in_legacy_list = g_strv_contains(legacy_lists, key);
        is_list |= self->is_in_legacy_list;
    }
    self->next = is_list ? NEXT_LIST : is_head ? NEXT_HEAD : NEXT_OTHER;
    if (self->depth == IN_REQUEST)
        *(is_list ? &self->has_logs : &self->has_others) = true;
    return true;
}

static int on_null(void *data)
{
    Reader *self = data;
    return self->n_passed || !is_in_list(self) || fail_on_shape(self);
}

static int on_boolean(void *data, G_GNUC_UNUSED int value)
{
    Reader *self = data;
    return self->n_passed || (!is_in_list(self) && self->next == NEXT_OTHER) || fail_on_shape(self);
}

static int on_number(void *data, G_GNUC_UNUSED const char *text, G_GNUC_UNUSED size_t length)
{
    return on_boolean(data, true);
}

static int on_string(void *data, G_GNUC_UNUSED const unsigned char *text,
                     G_GNUC_UNUSED size_t length)
{
    return on_boolean(data, true);
}

static bool pass_over(Reader *self, Slice *noted)
{
    if (self->n_passed++ == 0 && (self->passed = noted))
        noted->start = (uint32_t)yajl_get_bytes_consumed(self->yajl) - 1;
    return self->n_passed <= 4 * (size_t)ROUX_MAX_EVENT_DEPTH ||
           roux_error_set(&self->failure, ROUX_ERROR_LIMIT, "the body is nested too deep");
}

static int open_object(void *data)
{
    Reader *self = data;
    if (self->n_passed || (!is_in_list(self) && self->next == NEXT_OTHER))
        return pass_over(self, NULL);
    if (self->depth + 1 == IN_RECORD)
        return pass_over(self, &self->record);
    if (is_in_list(self))
        return (int)++self->depth;
    if (self->next == NEXT_LIST)
        return fail_on_shape(self);
    return pass_over(self, self->depth == IN_RESOURCE_LOGS ? &self->resource : &self->scope);
}

static int open_array(void *data)
{
    Reader *self = data;
    if (self->n_passed || (!is_in_list(self) && self->next == NEXT_OTHER))
        return pass_over(self, NULL);
    return !is_in_list(self) && self->next == NEXT_LIST ? (int)++self->depth : fail_on_shape(self);
}

static bool end_passing(Reader *self)
{
    if (self->passed)
        self->passed->length = (uint32_t)yajl_get_bytes_consumed(self->yajl) - self->passed->start;
    if (self->passed != &self->record)
        return true;
    g_array_append_vals(self->pending,
                        &(Pending){self->record, .is_legacy = self->is_in_legacy_list}, 1);
    return self->n_records + self->pending->len <= ROUX_MAX_OTLP_RECORDS ||
           roux_error_set(&self->failure, ROUX_ERROR_LIMIT,
                          "the request has more records than the limit of %d",
                          ROUX_MAX_OTLP_RECORDS);
}

static int close_either(void *data)
{
    Reader *self = data;
    if (self->n_passed)
        return --self->n_passed || end_passing(self);
    size_t depth = self->depth--;
    if (depth == IN_SCOPE_LOGS)
        end_scope(self);
    return depth != IN_RESOURCE_LOGS || pack_pending(self);
}

static bool read_request(Reader *self, size_t length)
{
    if (!roux_is_utf8(self->text, length))
        return roux_error_set(&self->failure, ROUX_ERROR_DATA, "the body is not valid UTF-8");
    yajl_status status = yajl_parse(self->yajl, (const unsigned char *)self->text, length);
    size_t offset = MIN(yajl_get_bytes_consumed(self->yajl), length);
    if (status == yajl_status_ok)
        status = yajl_complete_parse(self->yajl);
    if (status == yajl_status_error)
        return roux_json_fail_syntax(self->yajl, self->text, offset, &self->failure);
    if (status != yajl_status_ok || self->has_logs || !self->has_others)
        return status == yajl_status_ok;
    roux_error_set(&self->failure, ROUX_ERROR_DATA, "the body has no \"resourceLogs\"");
    return roux_error_hint(&self->failure, "This route takes OpenTelemetry's logs, and no traces, "
                                           "metrics or JSON lines.");
}

bool roux_otlp_pack_logs(RouxPacker *packer, const char *text, size_t length, RouxError **err)
{
    static const yajl_callbacks callbacks = {on_null,      on_boolean, NULL,        NULL,
                                             on_number,    on_string,  open_object, on_key,
                                             close_either, open_array, close_either};
    g_assert(length <= UINT32_MAX);
    Reader self = {.packer = packer,
                   .text = text,
                   .pending = g_array_new(false, false, sizeof(Pending)),
                   .fields = roux_otlp_fields_new()};
    self.yajl = yajl_alloc(&callbacks, NULL, &self);
    yajl_config(self.yajl, yajl_dont_validate_strings, 1); /* its check is not a full one */
    bool is_read = read_request(&self, length);
    yajl_free(self.yajl);
    g_array_unref(self.pending);
    roux_otlp_fields_free(self.fields);
    return is_read || roux_error_take(err, self.failure);
}
