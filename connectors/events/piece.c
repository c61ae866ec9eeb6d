#include "connectors/events/piece.h"

#include <unistd.h>

#include "base/reader.h"
#include "base/spool.h"
#include "connection/connection.h"
#include "connectors/files/files.h"

struct RouxPiece {
    RouxFeedSource source;
    RouxConn *files; /* lasts, so that it gives each notice once */
    FILE *file;
    int64_t n_bytes, n_lines; /* in it, with the head */
    bool has_text;            /* more than white space has been added since the last flush */
};

static bool fail_on_file(RouxError **err)
{
    return roux_error_errno(err, "cannot set rows aside in %s", g_get_tmp_dir());
}

RouxPiece *roux_piece_new(RouxFeedSource source, RouxMonitor *monitor, RouxError **err)
{
    static const RouxConnSettings anywhere = {.url = "files:"};
    FILE *file = roux_nameless_file_open();
    if (!file) {
        fail_on_file(err);
        return NULL;
    }
    RouxPiece *self = g_new(RouxPiece, 1);
    *self =
        (RouxPiece){.source = source,
                    .files = roux_conn_open(&roux_files_connector, &anywhere, false, monitor, err),
                    .file = file};
    if (!self->files)
        g_clear_pointer(&self, roux_piece_free);
    return self;
}

void roux_piece_free(RouxPiece *piece)
{
    if (!piece)
        return;
    roux_conn_close(piece->files);
    fclose(piece->file);
    g_free(piece);
}

bool roux_piece_add(RouxPiece *piece, const char *bytes, size_t length, int64_t n_lines,
                    RouxError **err)
{
    for (size_t i = 0; i < length && !piece->has_text; i++)
        piece->has_text = !g_ascii_isspace(bytes[i]);
    piece->n_bytes += (int64_t)length;
    piece->n_lines += n_lines;
    return fwrite(bytes, 1, length, piece->file) == length || fail_on_file(err);
}

typedef struct {
    RouxIntake *intake;
    bool has_rows;
} Delivery;

static bool deliver_rows(void *data, const RouxBatch *batch, RouxError **err)
{
    Delivery *delivery = data;
    delivery->has_rows = true;
    return roux_intake_add_rows(delivery->intake, batch, NULL, true, err);
}

static bool deliver_rejects(void *data, const RouxBatch *batch, RouxError **err)
{
    enum { LINE = 1, REASON, TEXT };
    Delivery *delivery = data;
    delivery->has_rows = true;
    for (size_t row = 0; row < batch->n_rows; row++) {
        RouxValue reason = roux_column_value(&batch->columns[REASON], row);
        RouxValue text = roux_column_value(&batch->columns[TEXT], row);
        g_autofree char *why = g_strndup(reason.text.bytes, reason.text.length);
        if (!roux_intake_reject(
                delivery->intake, batch->columns[LINE].i64[row], why,
                roux_datum_bytes(ROUX_DATUM_TEXT, text.text.bytes, text.text.length), err))
            return false;
    }
    return true;
}

static bool deliver(RouxPiece *self, RouxExcerpt *excerpt, Delivery *delivery, RouxError **err)
{
    g_autoptr(RouxReader) rejects = NULL;
    RouxReadRequest request = {.place = {NULL, self->source.name, self->source.options},
                               .traced = true,
                               .rejects = &rejects,
                               .excerpt = excerpt};
    g_autoptr(RouxReader) rows = roux_conn_read(self->files, &request, err);
    return rows && roux_reader_drain(rows, deliver_rows, delivery, err) &&
           roux_reader_drain(rejects, deliver_rejects, delivery, err);
}

static int64_t measure_head(FILE *file, long n_lines)
{
    int64_t n_bytes = 0;
    rewind(file);
    for (int last = 0, byte = 0; n_lines > 0 && (byte = getc(file)) != EOF; last = byte) {
        n_lines -= last == '\r' && byte != '\n';
        n_bytes += n_lines > 0;
        n_lines -= byte == '\n';
    }
    return n_bytes;
}

bool roux_piece_flush(RouxPiece *piece, RouxIntake *intake, RouxFeedPosition *position,
                      RouxError **err)
{
    RouxExcerpt excerpt = position->layout;
    Delivery delivery = {intake, false};
    excerpt.fd = fileno(piece->file);
    excerpt.n_lines_left_out = (long)position->n_lines - excerpt.n_head_lines;
    if (fflush(piece->file) != 0)
        return fail_on_file(err);
    if (piece->has_text && !deliver(piece, &excerpt, &delivery, err))
        return false;
    piece->has_text = false;
    if (!delivery.has_rows && position->n_bytes == 0)
        return fseek(piece->file, 0, SEEK_END) == 0 || fail_on_file(err);

    int64_t n_head_bytes = measure_head(piece->file, excerpt.n_head_lines);
    *position = (RouxFeedPosition){
        position->n_bytes + piece->n_bytes - position->n_head_bytes,
        position->n_lines + piece->n_lines - position->layout.n_head_lines, n_head_bytes, excerpt};
    piece->n_bytes = n_head_bytes;
    piece->n_lines = excerpt.n_head_lines;
    return (ftruncate(excerpt.fd, n_head_bytes) == 0 && fseek(piece->file, 0, SEEK_END) == 0) ||
           fail_on_file(err);
}
