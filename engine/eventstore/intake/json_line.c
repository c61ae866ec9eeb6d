#include "eventstore/intake/json_line.h"

#include <string.h>

#include "base/json_faults.h"
#include "base/number.h"
#include "base/precision.h"
#include "base/text.h"
#include "base/type.h"

enum { KEPT_BYTES = 64 << 10 };

struct RouxJsonParser {
    yajl_handle yajl;
    GStringChunk *kept; /* names and values that the line does not hold as they are */
    size_t n_kept_bytes;

    const char *line;
    size_t length;
    RouxJsonEvent *event;
    RouxError *fault;
    size_t end_offset; /* just past the line's object; 0 until that is closed */

    GString *path; /* the name of the next value */
    size_t n_objects;
    size_t path_lengths[ROUX_MAX_EVENT_DEPTH]; /* of each open object's name, with its point */

    size_t array_depth, array_start; /* the depth also counts objects within an array */
    GString *items;
    bool is_list;
};

RouxDatum roux_datum_of_numeral(const char *text, size_t length)
{
    RouxDatum as_text = roux_datum_bytes(ROUX_DATUM_TEXT, text, length);
    int64_t integer = 0;
    double real = 0;
    if (roux_integer_parse(text, length, &integer))
        return roux_datum_i64(ROUX_DATUM_INTEGER, integer);
    bool has_exponent = memchr(text, 'e', length) || memchr(text, 'E', length);
    if ((!has_exponent && !memchr(text, '.', length)) || !roux_double_parse(text, length, &real))
        return as_text;
    if (!has_exponent && length <= ROUX_DOUBLE_DIGITS + 1)
        return roux_datum_f64(real);
    g_autoptr(GString) plain = g_string_ascii_down(g_string_new_len(text, (gssize)length));
    g_autoptr(GString) scratch = g_string_new(NULL);
    return roux_survives_double(plain, scratch) ? roux_datum_f64(real) : as_text;
}

static const char *keep(RouxJsonParser *self, const void *bytes, size_t length)
{
    if ((uintptr_t)bytes - (uintptr_t)self->line < self->length)
        return bytes;
    self->n_kept_bytes += length + 1;
    return g_string_chunk_insert_len(self->kept, length ? bytes : "", (gssize)length);
}

/* yajl's callbacks go on while they return true. */
static bool fail_not_an_object(RouxJsonParser *self)
{
    return roux_error_set(&self->fault, ROUX_ERROR_DATA, "the line is not one JSON object");
}

static int add_value(RouxJsonParser *self, RouxDatum value)
{
    RouxJsonEvent *event = self->event;
    if (self->array_depth > 0) {
        self->is_list = false;
        return true;
    }
    if (self->n_objects == 0)
        return fail_not_an_object(self);
    if (event->n == ROUX_MAX_EVENT_FIELDS)
        return roux_error_set(&self->fault, ROUX_ERROR_LIMIT,
                              "the line has more fields than the limit of %d",
                              ROUX_MAX_EVENT_FIELDS);
    if (roux_datum_has_bytes(value))
        value.bytes = keep(self, value.bytes, value.length);
    event->members[event->n++] =
        (RouxMember){keep(self, self->path->str, self->path->len), self->path->len, value};
    return true;
}

static int on_null(void *data)
{
    return add_value(data, (RouxDatum){0});
}

static int on_boolean(void *data, int value)
{
    return add_value(data, roux_datum_i64(ROUX_DATUM_BOOLEAN, value != 0));
}

static int on_number(void *data, const char *text, size_t length)
{
    return add_value(data, roux_datum_of_numeral(text, length));
}

static int on_string(void *data, const unsigned char *text, size_t length)
{
    RouxJsonParser *self = data;
    if (self->array_depth == 0)
        return add_value(self, roux_datum_bytes(ROUX_DATUM_TEXT, (const char *)text, length));
    g_string_append_c(g_string_append_len(self->items, (const char *)text, (gssize)length),
                      ROUX_ITEM_END);
    return true;
}

static int on_key(void *data, const unsigned char *text, size_t length)
{
    RouxJsonParser *self = data;
    if (self->array_depth > 0)
        return true;
    size_t n_before = self->path_lengths[self->n_objects - 1];
    if (n_before + length > ROUX_MAX_FIELD_NAME_BYTES)
        return roux_error_set(&self->fault, ROUX_ERROR_LIMIT,
                              "a field's name is longer than the limit of %d bytes",
                              ROUX_MAX_FIELD_NAME_BYTES);
    if (memchr(text, '\0', length))
        return roux_error_set(&self->fault, ROUX_ERROR_DATA, "a key has a NUL character");
    g_string_append_len(g_string_truncate(self->path, n_before), (const char *)text,
                        (gssize)length);
    return true;
}

static bool check_depth(RouxJsonParser *self)
{
    return self->n_objects + self->array_depth < ROUX_MAX_EVENT_DEPTH ||
           roux_error_set(&self->fault, ROUX_ERROR_LIMIT,
                          "the line is nested deeper than the limit of %d", ROUX_MAX_EVENT_DEPTH);
}

static int open_array(void *data)
{
    RouxJsonParser *self = data;
    if (self->n_objects == 0)
        return fail_not_an_object(self);
    if (!check_depth(self))
        return false;
    self->is_list = self->array_depth++ == 0;
    if (self->is_list) {
        self->array_start = yajl_get_bytes_consumed(self->yajl) - 1;
        g_string_truncate(self->items, 0);
    }
    return true;
}

static int close_array(void *data)
{
    RouxJsonParser *self = data;
    self->array_depth--;
    size_t length = yajl_get_bytes_consumed(self->yajl) - self->array_start;
    return add_value(
        self, self->is_list
                  ? roux_datum_bytes(ROUX_DATUM_LIST, self->items->str, self->items->len)
                  : roux_datum_bytes(ROUX_DATUM_TEXT, self->line + self->array_start, length));
}

static int open_object(void *data)
{
    RouxJsonParser *self = data;
    if (self->array_depth > 0)
        return open_array(self);
    if (self->end_offset)
        return fail_not_an_object(self);
    if (!check_depth(self))
        return false;
    size_t path_length = self->n_objects ? g_string_append_c(self->path, '.')->len : 0;
    self->path_lengths[self->n_objects++] = path_length;
    return true;
}

static int close_object(void *data)
{
    RouxJsonParser *self = data;
    if (self->array_depth > 0)
        return close_array(self);
    if (--self->n_objects == 0)
        self->end_offset = yajl_get_bytes_consumed(self->yajl);
    return true;
}

/* One handle reads line after line, until one is bad. */
static void restart(RouxJsonParser *self)
{
    static const yajl_callbacks callbacks = {on_null,      on_boolean, NULL,        NULL,
                                             on_number,    on_string,  open_object, on_key,
                                             close_object, open_array, close_array};
    g_clear_pointer(&self->yajl, yajl_free);
    self->yajl = yajl_alloc(&callbacks, NULL, self);
    yajl_config(self->yajl, yajl_allow_multiple_values, 1);
    yajl_config(self->yajl, yajl_dont_validate_strings, 1); /* its check is not a full one */
}

RouxJsonParser *roux_json_parser_new(void)
{
    RouxJsonParser *self = g_new(RouxJsonParser, 1);
    *self = (RouxJsonParser){.kept = g_string_chunk_new(2 * (gsize)KEPT_BYTES),
                             .path = g_string_new(NULL),
                             .items = g_string_new(NULL)};
    restart(self);
    return self;
}

void roux_json_parser_free(RouxJsonParser *parser)
{
    if (!parser)
        return;
    yajl_free(parser->yajl);
    g_string_chunk_free(parser->kept);
    g_string_free(parser->path, true);
    g_string_free(parser->items, true);
    g_free(parser);
}

/* yajl would hold on to a token that is begun after the object, and join it to the next line. */
static bool is_blank_from(const char *line, size_t length, size_t offset)
{
    while (length > offset && g_ascii_isspace(line[length - 1]))
        length--;
    return length == offset;
}

static bool parse(RouxJsonParser *self)
{
    const char *line = self->line;
    if (!roux_is_utf8(line, self->length))
        return roux_error_set(&self->fault, ROUX_ERROR_DATA, "the line is not valid UTF-8");
    yajl_status status = yajl_parse(self->yajl, (const unsigned char *)line, self->length);
    if (status == yajl_status_error)
        return roux_json_fail_syntax(
            self->yajl, line, MIN(yajl_get_bytes_consumed(self->yajl), self->length), &self->fault);
    if (status != yajl_status_ok)
        return false;
    if (self->n_objects > 0)
        return roux_error_set(&self->fault, ROUX_ERROR_DATA, "the line ends inside its object");
    if (!self->end_offset || !is_blank_from(line, self->length, self->end_offset))
        return fail_not_an_object(self);
    return roux_json_check_surrogates(line, self->length, &self->fault);
}

bool roux_json_parser_read(RouxJsonParser *parser, const char *line, size_t length,
                           RouxJsonEvent *event, RouxError **err)
{
    if (parser->n_kept_bytes > KEPT_BYTES) {
        g_string_chunk_clear(parser->kept);
        parser->n_kept_bytes = 0;
    }
    parser->line = line;
    parser->length = length;
    parser->event = event;
    event->n = parser->end_offset = parser->n_objects = parser->array_depth = 0;
    if (parse(parser))
        return true;
    restart(parser);
    return roux_error_take(err, g_steal_pointer(&parser->fault));
}
