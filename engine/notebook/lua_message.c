#include "notebook/lua_message.h"

#include <errno.h>
#include <sys/uio.h>

#include "base/packed.h"

/* The rows follow it, and then the JSON, with spaces to keep the next message aligned. */
typedef struct {
    uint64_t row_bytes, json_bytes;
} Envelope;

enum { ALIGNMENT = 8, MAX_JSON_BYTES = ROUX_MESSAGE_JSON_MB << 20 };

void roux_message_free(RouxMessage *message)
{
    if (!message)
        return;
    json_decref(message->head);
    roux_schema_free(message->schema);
    g_free((RouxColumn *)message->rows.columns);
    g_free(message);
}

/* Their types travel with the rows. */
static bool describe_columns(json_t *head, const RouxSchema *schema, RouxError **err)
{
    json_t *columns = json_array();
    json_object_set_new(head, "columns", columns);
    for (size_t i = 0; i < schema->n_fields; i++) {
        const RouxField *field = &schema->fields[i];
        if (json_array_append_new(columns, json_pack("[sb]", field->name, field->inferred)) != 0)
            return roux_error_set(err, ROUX_ERROR_DATA, "the name of column %zu is not UTF-8 text",
                                  i + 1);
    }
    return true;
}

static int append_within_limit(const char *bytes, size_t length, void *data)
{
    GString *json = data;
    if (json->len + length > MAX_JSON_BYTES)
        return -1;
    g_string_append_len(json, bytes, (gssize)length);
    return 0;
}

bool roux_message_send_take(int fd, json_t *head, const RouxBatch *rows, RouxError **err)
{
    g_autoptr(json_t) owned = head;
    g_autoptr(GString) record = g_string_new(NULL);
    g_autoptr(GString) json = g_string_new(NULL);
    if (rows && !describe_columns(owned, rows->schema, err))
        return false;
    if (json_dump_callback(owned, append_within_limit, json, JSON_COMPACT) != 0)
        return roux_error_set(err, ROUX_ERROR_LIMIT, "a value is past the limit of %d MB as JSON",
                              ROUX_MESSAGE_JSON_MB);
    while (json->len % ALIGNMENT)
        g_string_append_c(json, ' ');
    if (rows)
        roux_batch_pack(record, rows);

    Envelope envelope = {record->len, json->len};
    struct iovec parts[] = {
        {&envelope, sizeof envelope}, {record->str, record->len}, {json->str, json->len}};
    errno = ENOSPC; /* which a short write does not say */
    ssize_t n_written = writev(fd, parts, G_N_ELEMENTS(parts));
    return n_written == (ssize_t)(sizeof envelope + record->len + json->len) ||
           roux_error_errno(err, "cannot pass data between Roux and the cell's process");
}

bool roux_mailbox_open(RouxMailbox *mailbox, int fd, RouxError **err)
{
    GError *error = NULL;
    GMappedFile *file = g_mapped_file_new_from_fd(fd, false, &error);
    if (!file)
        return roux_error_take_glib(err, ROUX_ERROR_IO, error);
    *mailbox =
        (RouxMailbox){file, g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
    return true;
}

void roux_mailbox_close(RouxMailbox *mailbox)
{
    g_clear_pointer(&mailbox->file, g_mapped_file_unref);
}

/* NULL if there are not that many. */
static const void *take_bytes(RouxMailbox *mailbox, uint64_t length)
{
    if (length > mailbox->n_left || length % ALIGNMENT)
        return NULL;
    const char *bytes = mailbox->next;
    mailbox->next += length;
    mailbox->n_left -= length;
    return bytes;
}

static bool unpack_rows(RouxMessage *message, const GString *record)
{
    const json_t *described = json_object_get(message->head, "columns");
    size_t n_columns = json_array_size(described);
    if (!roux_record_is_sound(record, n_columns))
        return false;
    RouxSchema *schema = message->schema = roux_schema_new();
    for (size_t i = 0; i < n_columns; i++) {
        const char *name;
        int inferred;
        if (json_unpack(json_array_get(described, i), "[sb]", &name, &inferred) != 0)
            return false;
        roux_schema_add(schema, name, roux_type(ROUX_TEXT))->inferred = inferred;
    }
    message->rows = roux_batch_unpack(record, schema, g_new(RouxColumn, n_columns));
    for (size_t i = 0; i < n_columns; i++)
        schema->fields[i].type = message->rows.columns[i].type;
    return true;
}

RouxMessage *roux_mailbox_next(RouxMailbox *mailbox)
{
    const Envelope *envelope = take_bytes(mailbox, sizeof *envelope);
    const char *rows = envelope ? take_bytes(mailbox, envelope->row_bytes) : NULL;
    const char *json = rows ? take_bytes(mailbox, envelope->json_bytes) : NULL;
    if (!json || envelope->json_bytes > MAX_JSON_BYTES)
        return NULL;
    g_autoptr(RouxMessage) message = g_new0(RouxMessage, 1);
    message->head = json_loadb(json, envelope->json_bytes, JSON_ALLOW_NUL, NULL);
    GString record = {.str = (char *)rows, .len = envelope->row_bytes};
    bool sound = json_is_object(message->head) && (!record.len || unpack_rows(message, &record));
    return sound ? g_steal_pointer(&message) : NULL;
}
