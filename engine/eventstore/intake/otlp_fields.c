#include "eventstore/intake/otlp_fields.h"

#include "base/number.h"
#include "eventstore/intake/json_line.h"

enum { N_PARTS = ROUX_OTLP_RECORD + 1, NS_PER_US = 1000 };

struct RouxOtlpFields {
    RouxMember members[ROUX_MAX_EVENT_FIELDS];
    struct Extent {
        size_t n, n_bytes;
    } extent, before[N_PARTS + 1];
    GStringChunk *kept[N_PARTS];
    RouxOtlpPart part; /* that is being read */
    GString *name;     /* of the next field */
};

RouxOtlpFields *roux_otlp_fields_new(void)
{
    RouxOtlpFields *self = g_new0(RouxOtlpFields, 1);
    for (size_t i = 0; i < N_PARTS; i++)
        self->kept[i] = g_string_chunk_new(BUFSIZ);
    self->name = g_string_new(NULL);
    return self;
}

void roux_otlp_fields_free(RouxOtlpFields *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < N_PARTS; i++)
        g_string_chunk_free(self->kept[i]);
    g_string_free(self->name, true);
    g_free(self);
}

/* NULL for a null too. Protobuf's JSON may also spell "timeUnixNano" as "time_unix_nano". */
static json_t *get(const json_t *object, const char *key)
{
    char spelt[32], *at = spelt;
    for (const char *c = key; *c; *at++ = g_ascii_tolower(*c++))
        if (g_ascii_isupper(*c))
            *at++ = '_';
    json_t *value = json_object_get(object, key);
    value = value ? value : json_object_getn(object, spelt, (size_t)(at - spelt));
    return json_is_null(value) ? NULL : value;
}

static bool fail_on(const char *key, const char *what_it_is_not, RouxError **fault)
{
    return roux_error_set(fault, ROUX_ERROR_DATA, "\"%s\" is not %s", key, what_it_is_not);
}

static bool add(RouxOtlpFields *self, RouxDatum value, RouxError **fault)
{
    const GString *name = self->name;
    if (self->extent.n == ROUX_MAX_EVENT_FIELDS)
        return roux_error_set(fault, ROUX_ERROR_LIMIT, "it has more fields than the limit of %d",
                              ROUX_MAX_EVENT_FIELDS);
    if (name->len > ROUX_MAX_FIELD_NAME_BYTES || strlen(name->str) != name->len)
        return roux_error_set(fault, ROUX_ERROR_LIMIT,
                              "a field's name has a NUL, or is longer than the limit of %d bytes",
                              ROUX_MAX_FIELD_NAME_BYTES);
    GStringChunk *kept = self->kept[self->part];
    size_t length = roux_datum_has_bytes(value) ? value.length : 0;
    if (roux_datum_has_bytes(value))
        value.bytes = g_string_chunk_insert_len(kept, value.bytes, (gssize)length);
    self->members[self->extent.n++] =
        (RouxMember){g_string_chunk_insert(kept, name->str), name->len, value};
    self->extent.n_bytes += sizeof(RouxMember) + name->len + length;
    return true;
}

static bool add_named(RouxOtlpFields *self, const char *name, RouxDatum value, RouxError **fault)
{
    g_string_assign(self->name, name);
    return add(self, value, fault);
}

/* Of 64 bits, which come as texts. */
static bool read_integer(const json_t *json, int64_t *integer)
{
    *integer = json_integer_value(json);
    return json_is_integer(json) ||
           (json_is_string(json) &&
            roux_integer_parse(json_string_value(json), json_string_length(json), integer));
}

/* AnyValue */

static json_t *plain_value(const json_t *any);

static json_t *plain_collection(const json_t *collection, bool has_keys)
{
    const json_t *values = get(collection, "values");
    if (!json_is_object(collection) || (values && !json_is_array(values)))
        return NULL;
    g_autoptr(json_t) plain = has_keys ? json_object() : json_array();
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *item = json_array_get(values, i), *key = get(item, "key");
        if (has_keys ? json_object_setn_new(plain, json_string_value(key), json_string_length(key),
                                            plain_value(get(item, "value")))
                     : json_array_append_new(plain, plain_value(item)))
            return NULL;
    }
    return g_steal_pointer(&plain);
}

/* "NaN" and the infinities stay texts, as no event holds such a number. */
static json_t *plain_double(json_t *given)
{
    double real = json_number_value(given);
    const char *text = json_string_value(given);
    if (text && g_strv_contains((const char *[]){"NaN", "Infinity", "-Infinity", NULL}, text))
        return json_incref(given);
    bool is_number =
        text ? roux_double_parse(text, json_string_length(given), &real) : json_is_number(given);
    return is_number ? json_real(real) : NULL;
}

/* The same value as ordinary JSON; NULL if it is malformed. Bytes stay in base64. */
static json_t *plain_value(const json_t *any)
{
    json_t *given;
    int64_t integer = 0;
    if ((given = get(any, "stringValue")) || (given = get(any, "bytesValue")))
        return json_is_string(given) ? json_incref(given) : NULL;
    if ((given = get(any, "intValue")))
        return read_integer(given, &integer) ? json_integer(integer) : NULL;
    if ((given = get(any, "doubleValue")))
        return plain_double(given);
    if ((given = get(any, "boolValue")))
        return json_is_boolean(given) ? given : NULL;
    if ((given = get(any, "arrayValue")))
        return plain_collection(given, false);
    if ((given = get(any, "kvlistValue")))
        return plain_collection(given, true);
    return !any || json_is_object(any) || json_is_null(any) ? json_null() : NULL;
}

static bool add_array(RouxOtlpFields *self, const json_t *array, RouxError **fault)
{
    g_autoptr(GString) items = g_string_new(NULL);
    RouxDatum list = roux_datum_of_json_list(array, items);
    if (list.kind)
        return add(self, list, fault);
    g_autofree char *text = json_dumps(array, JSON_COMPACT | JSON_REAL_PRECISION(15));
    g_autoptr(json_t) reread = json_loads(text, JSON_ALLOW_NUL, NULL);
    g_autofree char *exact = json_equal(reread, array) ? NULL : json_dumps(array, JSON_COMPACT);
    const char *chosen = exact ? exact : text;
    return add(self, roux_datum_bytes(ROUX_DATUM_TEXT, chosen, strlen(chosen)), fault);
}

/* As a line of JSON has it. */
static bool add_plain(RouxOtlpFields *self, json_t *plain, RouxError **fault)
{
    RouxDatum scalar = roux_datum_of_json(plain);
    if (scalar.kind)
        return add(self, scalar, fault);
    if (json_is_array(plain))
        return add_array(self, plain, fault);
    size_t length = self->name->len;
    for (void *at = json_object_iter(plain); at; at = json_object_iter_next(plain, at)) {
        g_string_append_c(g_string_truncate(self->name, length), '.');
        g_string_append_len(self->name, json_object_iter_key(at),
                            (gssize)json_object_iter_key_len(at));
        if (!add_plain(self, json_object_iter_value(at), fault))
            return false;
    }
    return true;
}

static bool add_any(RouxOtlpFields *self, const json_t *any, RouxError **fault)
{
    g_autoptr(json_t) plain = plain_value(any);
    return plain ? add_plain(self, plain, fault)
                 : roux_error_set(fault, ROUX_ERROR_DATA, "the value of \"%.80s\" is no AnyValue",
                                  self->name->str);
}

/* Parts */

/* Whether a record's attribute could be taken for another of the event's fields. */
static bool is_taken(const char *key)
{
    static const char *const names[] = {"time",     "observed_time", "severity", "severity_number",
                                        "body",     "trace_id",      "span_id",  "flags",
                                        "resource", "event_name",    "scope",    "attributes"};
    size_t length = strcspn(key, ".");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_ascii_strncasecmp(key, names[i], length) == 0 && !names[i][length])
            return true;
    return false;
}

static bool add_attributes(RouxOtlpFields *self, const json_t *part, const char *prefix,
                           RouxError **fault)
{
    const json_t *attributes = get(part, "attributes");
    if (attributes && !json_is_array(attributes))
        return fail_on("attributes", "a list", fault);
    for (size_t i = 0; i < json_array_size(attributes); i++) {
        const json_t *attribute = json_array_get(attributes, i), *key = get(attribute, "key");
        const char *name = json_string_value(key);
        if (!name)
            return fail_on("key", "a text", fault);
        g_string_assign(self->name, prefix ? prefix : is_taken(name) ? "attributes." : "");
        g_string_append_len(self->name, name, (gssize)json_string_length(key));
        if (!add_any(self, get(attribute, "value"), fault))
            return false;
    }
    return true;
}

/* In these, an empty text or a zero stands for none. */
static bool add_text(RouxOtlpFields *self, const json_t *part, const char *key, const char *name,
                     RouxError **fault)
{
    const json_t *text = get(part, key);
    if (text && !json_is_string(text))
        return fail_on(key, "a text", fault);
    return !json_string_length(text) || add_named(self, name, roux_datum_of_json(text), fault);
}

static bool add_id(RouxOtlpFields *self, const json_t *record, const char *key, const char *name,
                   RouxError **fault)
{
    size_t index = self->extent.n;
    if (!add_text(self, record, key, name, fault))
        return false;
    char *id = index < self->extent.n ? (char *)self->members[index].value.bytes : NULL;
    bool is_hex = id && !id[strspn(id, G_CSET_DIGITS "abcdefABCDEF")];
    for (; is_hex && *id; id++)
        *id = g_ascii_tolower(*id);
    return true;
}

static bool read_count(const json_t *record, const char *key, int64_t *count, RouxError **fault)
{
    const json_t *given = get(record, key);
    *count = 0;
    return !given || (read_integer(given, count) && *count >= 0) ||
           fail_on(key, "a whole number from 0 to 2^63", fault);
}

static bool add_times(RouxOtlpFields *self, const json_t *record, RouxError **fault)
{
    int64_t ns = 0, observed_ns = 0;
    if (!read_count(record, "timeUnixNano", &ns, fault) ||
        !read_count(record, "observedTimeUnixNano", &observed_ns, fault))
        return false;
    RouxDatum observed = roux_datum_i64(ROUX_DATUM_TIME, observed_ns / NS_PER_US);
    RouxDatum time = ns ? roux_datum_i64(ROUX_DATUM_TIME, ns / NS_PER_US) : observed;
    return (!(ns || observed_ns) || add_named(self, ROUX_TIME_FIELD, time, fault)) &&
           (!observed_ns || add_named(self, "observed_time", observed, fault));
}

/* Four numbers to each, from 1. */
static const char *const severities[] = {"TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"};
enum { N_GRADES = 4, MAX_SEVERITY = N_GRADES * G_N_ELEMENTS(severities) };

/* Some senders write "SEVERITY_NUMBER_WARN2" for 14. */
static bool read_severity(const json_t *record, int64_t *number, RouxError **fault)
{
    static const char prefix[] = "SEVERITY_NUMBER_";
    const char *name = json_string_value(get(record, "severityNumber"));
    if (!name || !g_str_has_prefix(name, prefix))
        return read_count(record, "severityNumber", number, fault);
    name += strlen(prefix);
    for (size_t i = 0; i < G_N_ELEMENTS(severities); i++)
        if (g_str_has_prefix(name, severities[i]))
            *number = (int64_t)i * N_GRADES +
                      CLAMP(g_ascii_digit_value(name[strlen(severities[i])]), 1, N_GRADES);
    return true;
}

static bool add_severity(RouxOtlpFields *self, const json_t *record, RouxError **fault)
{
    int64_t number = 0;
    size_t n_before = self->extent.n;
    if (!read_severity(record, &number, fault) ||
        !add_text(self, record, "severityText", "severity", fault))
        return false;
    bool needs_text = self->extent.n == n_before && number && number <= MAX_SEVERITY;
    const char *text = needs_text ? severities[(number - 1) / N_GRADES] : NULL;
    if (text &&
        !add_named(self, "severity", roux_datum_bytes(ROUX_DATUM_TEXT, text, strlen(text)), fault))
        return false;
    return !number ||
           add_named(self, "severity_number", roux_datum_i64(ROUX_DATUM_INTEGER, number), fault);
}

static bool add_record(RouxOtlpFields *self, const json_t *record, RouxError **fault)
{
    int64_t flags = 0;
    g_string_assign(self->name, "body");
    return add_any(self, get(record, "body"), fault) && add_times(self, record, fault) &&
           add_severity(self, record, fault) &&
           add_id(self, record, "traceId", "trace_id", fault) &&
           add_id(self, record, "spanId", "span_id", fault) &&
           add_text(self, record, "eventName", "event_name", fault) &&
           read_count(record, "flags", &flags, fault) &&
           (!flags || add_named(self, "flags", roux_datum_i64(ROUX_DATUM_INTEGER, flags), fault)) &&
           add_attributes(self, record, NULL, fault);
}

static bool add_part(RouxOtlpFields *self, const json_t *json, RouxError **fault)
{
    if (self->part == ROUX_OTLP_RECORD)
        return add_record(self, json, fault);
    if (self->part == ROUX_OTLP_RESOURCE)
        return add_attributes(self, json, "resource.", fault);
    return add_text(self, json, "name", "scope.name", fault) &&
           add_text(self, json, "version", "scope.version", fault) &&
           add_attributes(self, json, "scope.attributes.", fault);
}

bool roux_otlp_fields_set(RouxOtlpFields *self, RouxOtlpPart part, const char *text, size_t length,
                          RouxError **fault)
{
    self->part = part;
    self->extent = self->before[part];
    g_string_chunk_clear(self->kept[part]);
    json_error_t syntax;
    g_autoptr(json_t) json =
        length ? json_loadb(text, length, JSON_ALLOW_NUL, &syntax) : json_object();
    bool is_added = json ? add_part(self, json, fault)
                         : roux_error_set(fault, ROUX_ERROR_DATA, "%s", syntax.text);
    self->before[part + 1] = self->extent;
    return is_added;
}

RouxOtlpEvent roux_otlp_fields_event(const RouxOtlpFields *self)
{
    return (RouxOtlpEvent){self->members, self->extent.n, self->extent.n_bytes};
}
