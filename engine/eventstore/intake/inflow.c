#include "eventstore/intake/inflow.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BUFFER_BYTES = 128 << 10,
    GZIP_FIRST_BYTE = 0x1f, /* which starts no text */
    GZIP_WINDOW_BITS = MAX_WBITS + 16,
};

struct RouxInflow {
    int fd;
    const char *name;
    bool has_started, is_zipped, is_in_member;
    int64_t offset, wanted_offset;
    z_stream stream;
    unsigned char *output;
    unsigned char input[]; /* and the output after it */
};

RouxInflow *roux_inflow_new(int fd, const char *name)
{
    RouxInflow *self = g_malloc(sizeof *self + 2 * (size_t)BUFFER_BYTES);
    *self = (RouxInflow){fd, name, .output = self->input + BUFFER_BYTES};
    int status = inflateInit2(&self->stream, GZIP_WINDOW_BITS);
    g_assert(status == Z_OK);
    return self;
}

void roux_inflow_free(RouxInflow *inflow)
{
    if (inflow)
        inflateEnd(&inflow->stream);
    g_free(inflow);
}

bool roux_file_is_zipped(int fd)
{
    unsigned char first = 0;
    return pread(fd, &first, 1, 0) == 1 && first == GZIP_FIRST_BYTE;
}

void roux_inflow_seek(RouxInflow *inflow, int64_t offset)
{
    inflow->has_started = true;
    inflow->is_zipped = roux_file_is_zipped(inflow->fd);
    inflow->is_in_member = false;
    inflow->wanted_offset = offset;
    inflow->offset = MAX(lseek(inflow->fd, inflow->is_zipped ? 0 : offset, SEEK_SET), 0);
    inflow->stream.avail_in = 0;
    inflateReset(&inflow->stream);
}

static RouxRead fail_on_gzip(const RouxInflow *self, const char *how, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_DATA, "the gzip data of \"%s\" is %s", self->name, how);
    return ROUX_READ_FAILED;
}

static RouxRead read_input(RouxInflow *self, RouxError **err)
{
    if (poll(&(struct pollfd){self->fd, POLLIN, 0}, 1, ROUX_POLL_MS) <= 0)
        return ROUX_READ_BATCH;
    ssize_t n_read = read(self->fd, self->input, BUFFER_BYTES);
    if (n_read == 0)
        return self->is_in_member ? fail_on_gzip(self, "cut short", err) : ROUX_READ_END;
    if (n_read < 0 && errno != EINTR && errno != EAGAIN) {
        roux_error_errno(err, "cannot read \"%s\"", self->name);
        return ROUX_READ_FAILED;
    }
    self->stream.next_in = self->input;
    self->stream.avail_in = (uInt)MAX(n_read, 0);
    self->is_zipped |= !self->has_started && n_read > 0 && self->input[0] == GZIP_FIRST_BYTE;
    self->has_started |= n_read > 0;
    return ROUX_READ_BATCH;
}

static RouxRead unzip(RouxInflow *self, size_t *length, RouxError **err)
{
    z_stream *stream = &self->stream;
    stream->next_out = self->output;
    stream->avail_out = BUFFER_BYTES;
    self->is_in_member |= stream->avail_in > 0;
    int status = inflate(stream, Z_NO_FLUSH);
    *length = BUFFER_BYTES - stream->avail_out;
    if (status == Z_STREAM_END) { /* another member may follow */
        self->is_in_member = false;
        status = inflateReset(stream);
    }
    return status == Z_OK || status == Z_BUF_ERROR ? ROUX_READ_BATCH
                                                   : fail_on_gzip(self, "damaged", err);
}

RouxRead roux_inflow_next(RouxInflow *inflow, const char **bytes, size_t *length, RouxError **err)
{
    z_stream *stream = &inflow->stream;
    bool has_more = stream->avail_in > 0 || (inflow->is_in_member && stream->avail_out == 0);
    RouxRead read = has_more ? ROUX_READ_BATCH : read_input(inflow, err);
    *length = 0;
    if (read == ROUX_READ_BATCH && inflow->is_zipped) {
        read = unzip(inflow, length, err);
    } else {
        *length = stream->avail_in;
        stream->avail_in = 0;
    }
    int64_t n_skipped = CLAMP(inflow->wanted_offset - inflow->offset, 0, (int64_t)*length);
    inflow->offset += (int64_t)*length;
    *bytes = (const char *)(inflow->is_zipped ? inflow->output : inflow->input) + n_skipped;
    *length -= (size_t)n_skipped;
    return read;
}
