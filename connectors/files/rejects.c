#include "connectors/files/rejects.h"

#include "base/builder.h"
#include "base/spool.h"

enum { FILE_COLUMN, LINE_COLUMN, REASON_COLUMN, TEXT_COLUMN };

struct RouxRejects {
    RouxBuilder *builder;
    RouxSpool *spool;
};

RouxRejects *roux_rejects_new(void)
{
    g_autoptr(RouxSchema) schema = roux_schema_new();
    roux_schema_add(schema, "file", roux_type(ROUX_TEXT));
    roux_schema_add(schema, "line", roux_type(ROUX_INTEGER));
    roux_schema_add(schema, "reason", roux_type(ROUX_TEXT));
    roux_schema_add(schema, "row_text", roux_type(ROUX_TEXT));
    RouxRejects *rejects = g_new(RouxRejects, 1);
    *rejects = (RouxRejects){roux_builder_new(schema), roux_spool_new(schema)};
    return rejects;
}

void roux_rejects_free(RouxRejects *rejects)
{
    if (!rejects)
        return;
    roux_builder_free(rejects->builder);
    roux_spool_free(rejects->spool);
    g_free(rejects);
}

bool roux_rejects_add(RouxRejects *rejects, const RouxFile *file, const RouxRecord *record,
                      RouxError **err)
{
    /* This replaces NUL, which not every database can hold. */
    g_autofree char *text = g_utf8_make_valid(record->source.text, (gssize)record->source.length);
    const char *reason = record->fault->message;
    RouxColumnBuilder *columns = rejects->builder->columns;
    roux_append_bytes(&columns[FILE_COLUMN], file->shown, strlen(file->shown));
    roux_append_i64(&columns[LINE_COLUMN], record->source.number);
    roux_append_bytes(&columns[REASON_COLUMN], reason, strlen(reason));
    roux_append_bytes(&columns[TEXT_COLUMN], text, strlen(text));
    return !roux_builder_is_full(rejects->builder) ||
           roux_spool_add_built(rejects->spool, rejects->builder, err);
}

RouxReader *roux_rejects_read(RouxRejects *rejects, RouxError **err)
{
    return roux_spool_add_built(rejects->spool, rejects->builder, err)
               ? roux_spool_read_take(g_steal_pointer(&rejects->spool))
               : NULL;
}
