#include "connectors/files/sink.h"

#include <errno.h>
#include <unistd.h>
#include <zlib.h>

#include "connectors/files/settings.h"

enum { CHUNK_BYTES = 32 << 10 };

struct RouxSink {
    const char *shown;
    gzFile stream;
    const char *encoding;
    GIConv encoder;
};

static bool fail_write(const RouxSink *sink, RouxError **err)
{
    return roux_error_errno(err, "cannot write \"%s\"", sink->shown);
}

RouxSink *roux_sink_open(const char *path, const char *shown, const char *encoding, RouxError **err)
{
    g_autoptr(RouxSink) sink = g_new0(RouxSink, 1);
    sink->shown = shown;
    unlink(path);
    sink->stream = gzopen(path, roux_file_is_gzip(path) ? "wbxe" : "wbxeT"); /* T: not zipped */
    if (!sink->stream) {
        fail_write(sink, err);
        return NULL;
    }
    if (encoding) {
        sink->encoding = encoding;
        sink->encoder = g_iconv_open(encoding, "UTF-8");
    }
    return g_steal_pointer(&sink);
}

static bool write_bytes(RouxSink *sink, const char *bytes, size_t length, RouxError **err)
{
    return gzfwrite(bytes, 1, length, sink->stream) == length || fail_write(sink, err);
}

/* NULL text lets out what the encoder holds back. */
static bool encode(RouxSink *sink, const char *text, size_t length, RouxError **err)
{
    char *in = (char *)text;
    do {
        char chunk[CHUNK_BYTES];
        char *out = chunk;
        size_t room = sizeof chunk;
        if (g_iconv(sink->encoder, text ? &in : NULL, &length, &out, &room) == (gsize)-1 &&
            errno != E2BIG) {
            roux_error_set(err, ROUX_ERROR_DATA, "cannot write \"%s\": %s has no \"%.*s\"",
                           sink->shown, sink->encoding, in ? (int)(g_utf8_next_char(in) - in) : 0,
                           in ? in : "");
            return roux_error_hint(err, "Leave the encoding option out, to write UTF-8.");
        }
        if (!write_bytes(sink, chunk, sizeof chunk - room, err))
            return false;
    } while (length > 0);
    return true;
}

bool roux_sink_write(RouxSink *sink, const char *text, size_t length, RouxError **err)
{
    return sink->encoding ? encode(sink, text, length, err) : write_bytes(sink, text, length, err);
}

bool roux_sink_finish(RouxSink *sink, RouxError **err)
{
    return (!sink->encoding || encode(sink, NULL, 0, err)) &&
           (gzclose(g_steal_pointer(&sink->stream)) == Z_OK || fail_write(sink, err));
}

void roux_sink_close(RouxSink *sink)
{
    if (!sink)
        return;
    if (sink->stream)
        gzclose(sink->stream);
    if (sink->encoding)
        g_iconv_close(sink->encoder);
    g_free(sink);
}
