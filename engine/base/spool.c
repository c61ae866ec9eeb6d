#include "base/spool.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/packed.h"
#include "base/reader.h"
#include "base/type.h"

enum { MEMORY_BYTES = 4 << 20 };

struct RouxSpool {
    RouxReader reader;
    RouxSchema *schema;
    GQueue records; /* the first batches, packed */
    size_t held_bytes;
    FILE *file; /* the later ones, each after its length */
    bool rewound;
    GString *current;
    RouxColumn *columns;
    RouxBatch batch;
};

static bool fail_on_file(RouxError **err)
{
    roux_error_errno(err, "cannot set rows aside in %s", g_get_tmp_dir());
    return roux_error_hint(err, "Free some space there, or set TMPDIR to a folder that has more.");
}

FILE *roux_nameless_file_open(void)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "roux-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0)
        return NULL;
    unlink(path);
    return fdopen(fd, "w+");
}

RouxSpool *roux_spool_new(const RouxSchema *schema)
{
    RouxSpool *spool = g_new0(RouxSpool, 1);
    spool->schema = roux_schema_copy(schema);
    spool->columns = g_new0(RouxColumn, schema->n_fields);
    return spool;
}

bool roux_spool_add(RouxSpool *spool, const RouxBatch *batch, RouxError **err)
{
    if (batch->n_rows == 0)
        return true;
    for (size_t i = 0; i < spool->schema->n_fields; i++)
        if (!roux_type_equal(batch->columns[i].type, spool->schema->fields[i].type))
            spool->reader.unsettled = true;
    g_autoptr(GString) record = g_string_new(NULL);
    roux_batch_pack(record, batch);
    if (spool->held_bytes < MEMORY_BYTES) {
        spool->held_bytes += record->allocated_len + sizeof *record + sizeof(GList);
        g_queue_push_tail(&spool->records, g_steal_pointer(&record));
        return true;
    }
    if (!spool->file)
        spool->file = roux_nameless_file_open();
    return (spool->file && fwrite(&record->len, sizeof record->len, 1, spool->file) == 1 &&
            fwrite(record->str, record->len, 1, spool->file) == 1) ||
           fail_on_file(err);
}

static RouxRead read_from_file(RouxSpool *spool)
{
    if (!spool->rewound && fseek(spool->file, 0, SEEK_SET) != 0)
        return ROUX_READ_FAILED;
    spool->rewound = true;
    gsize length;
    if (fread(&length, sizeof length, 1, spool->file) != 1)
        return ferror(spool->file) ? ROUX_READ_FAILED : ROUX_READ_END;
    g_string_set_size(spool->current, length);
    return fread(spool->current->str, length, 1, spool->file) ? ROUX_READ_BATCH : ROUX_READ_FAILED;
}

static RouxRead spool_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    RouxSpool *spool = (RouxSpool *)reader;
    RouxRead read = ROUX_READ_BATCH;
    if (g_queue_is_empty(&spool->records)) {
        read = spool->file ? read_from_file(spool) : ROUX_READ_END;
    } else {
        roux_string_free(spool->current);
        spool->current = g_queue_pop_head(&spool->records);
    }
    if (read == ROUX_READ_FAILED)
        fail_on_file(err);
    if (read == ROUX_READ_BATCH) {
        spool->batch = roux_batch_unpack(spool->current, spool->schema, spool->columns);
        *batch = &spool->batch;
    }
    return read;
}

static void spool_close(RouxReader *reader)
{
    roux_spool_free((RouxSpool *)reader);
}

RouxReader *roux_spool_read_take(RouxSpool *spool)
{
    spool->reader.schema = spool->schema;
    spool->reader.next = spool_next;
    spool->reader.close = spool_close;
    return &spool->reader;
}

static bool add_batch(void *spool, const RouxBatch *batch, RouxError **err)
{
    return roux_spool_add(spool, batch, err);
}

bool roux_spool_add_built(RouxSpool *spool, RouxBuilder *builder, RouxError **err)
{
    const RouxBatch *batch = roux_builder_finish(builder, err);
    if (!batch || (batch->n_rows > 0 && !roux_spool_add(spool, batch, err)))
        return false;
    roux_builder_reset(builder);
    return true;
}

bool roux_spool_add_all(RouxSpool *spool, RouxReader *rows, RouxError **err)
{
    return roux_reader_drain(rows, add_batch, spool, err);
}

RouxReader *roux_spool_all_take(RouxReader *source, RouxError **err)
{
    if (!source)
        return NULL;
    g_autoptr(RouxSpool) spool = roux_spool_new(source->schema);
    bool drained = roux_spool_add_all(spool, source, err);
    roux_reader_close(source);
    return drained ? roux_spool_read_take(g_steal_pointer(&spool)) : NULL;
}

void roux_spool_free(RouxSpool *spool)
{
    if (!spool)
        return;
    if (spool->file)
        (void)fclose(spool->file);
    g_queue_clear_full(&spool->records, roux_string_free);
    roux_string_free(spool->current);
    g_free(spool->columns);
    roux_schema_free(spool->schema);
    g_free(spool);
}
