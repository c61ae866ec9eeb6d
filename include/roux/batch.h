/* Types, schemas and the columnar batch: the one form in which rows cross any boundary. */
#ifndef ROUX_BATCH_H
#define ROUX_BATCH_H

#include <stdint.h>

#include "roux/error.h"

ROUX_BEGIN_PUBLIC

typedef enum {
    ROUX_BOOLEAN,     /* i64: 0 or 1 */
    ROUX_INTEGER,     /* i64 */
    ROUX_DOUBLE,      /* f64 */
    ROUX_DECIMAL,     /* text: -?digits[.digits], with exactly `scale` digits after the point */
    ROUX_TEXT,        /* text: UTF-8 */
    ROUX_DATE,        /* i64: days since 1970-01-01, in the years 1 to 9999 */
    ROUX_TIMESTAMP,   /* i64: microseconds since 1970-01-01 00:00:00 */
    ROUX_TIMESTAMPTZ, /* i64: the same, in UTC */
    ROUX_BLOB,        /* text: any bytes */
} RouxKind;
enum { ROUX_N_KINDS = ROUX_BLOB + 1 };

typedef struct {
    RouxKind kind;
    int16_t precision, scale; /* of a decimal; otherwise 0 */
} RouxType;

typedef struct {
    char *name;
    RouxType type;
    bool inferred; /* the values decide the type, not a declaration */
} RouxField;

typedef struct {
    size_t n_fields;
    RouxField *fields;
} RouxSchema;

typedef struct {
    const int32_t *offsets; /* n_rows + 1 of them, the first being 0 */
    const char *bytes;      /* never NULL; values have no terminator */
} RouxColumnBytes;

/* Borrowed buffers, laid out as in Arrow. */
typedef struct {
    RouxType type;
    const uint8_t *valid; /* bit i set: row i has a value; NULL: all do */
    union {
        const int64_t *i64;
        const double *f64;
        RouxColumnBytes text;
    };
} RouxColumn;

typedef struct {
    const RouxSchema *schema;
    size_t n_rows;
    const RouxColumn *columns;
} RouxBatch;

typedef struct {
    const char *bytes;
    size_t length;
} RouxValueBytes;

/* One value, for parameters, literals and printing. Its bytes are borrowed. */
typedef struct {
    RouxType type;
    bool is_null;
    union {
        int64_t i64;
        double f64;
        RouxValueBytes text;
    };
} RouxValue;

typedef enum { ROUX_READ_BATCH, ROUX_READ_END, ROUX_READ_FAILED } RouxRead;

/* A stream of batches, used by one thread at a time. An implementation embeds this first. */
typedef struct RouxReader RouxReader;
struct RouxReader {
    const RouxSchema *schema; /* lives as long as the reader */
    /* The database types values, not columns: a column's type may differ from the schema's and
     * from batch to batch. The schema's type stands for a column with no values. */
    bool unsettled;
    RouxRead (*next)(RouxReader *, const RouxBatch **, RouxError **);
    void (*close)(RouxReader *);
};

/* A batch has at least one row, and is valid until the next call on its reader. After the end or
 * a failure, a reader may only be closed. */
RouxRead roux_reader_next(RouxReader *reader, const RouxBatch **batch, RouxError **err);
void roux_reader_close(RouxReader *reader);
/* Yields one borrowed batch, of any size, which must outlive the reader. */
RouxReader *roux_reader_of_batch(const RouxBatch *batch);
/* Gives a settled reader in which the columns of `declared` (which may be NULL) have those types,
 * and any other has the type that all its values fit. An unsettled source is read to its end and
 * closed first, in flat memory. A NULL source is passed through. */
RouxReader *roux_reader_settle_take(RouxReader *source, const RouxSchema *declared,
                                    RouxError **err);

RouxSchema *roux_schema_new(void);
RouxSchema *roux_schema_copy(const RouxSchema *schema);
/* The result is valid until the next field is added. */
RouxField *roux_schema_add(RouxSchema *schema, const char *name, RouxType type);
/* Matches exactly first, then ignoring case. -1 when there is no such column. */
long roux_schema_find(const RouxSchema *schema, const char *name);
/* The same, but a miss is an error that suggests the nearest name. */
long roux_schema_require(const RouxSchema *schema, const char *name, RouxError **err);
void roux_schema_free(RouxSchema *schema);

typedef struct {
    char text[24];
} RouxTypeName;

/* By value, to be used within an expression: roux_type_name(type).text. */
RouxTypeName roux_type_name(RouxType type);
bool roux_type_parse(const char *name, RouxType *type, RouxError **err);
/* As Roux prints it: true, 1.5, 2026-01-31 08:00:00; "" for NULL. Release it with free(). */
char *roux_value_format(const RouxValue *value);

static inline RouxType roux_type(RouxKind kind)
{
    RouxType type = {kind, 0, 0};
    return type;
}

/* Whether values of this kind live in `text` rather than in `i64` or `f64`. */
static inline bool roux_kind_has_bytes(RouxKind kind)
{
    return kind == ROUX_TEXT || kind == ROUX_DECIMAL || kind == ROUX_BLOB;
}

static inline bool roux_kind_is_number(RouxKind kind)
{
    return kind >= ROUX_INTEGER && kind <= ROUX_DECIMAL;
}

static inline bool roux_kind_is_time(RouxKind kind)
{
    return kind >= ROUX_DATE && kind <= ROUX_TIMESTAMPTZ;
}

static inline RouxValue roux_value_null(RouxType type)
{
    RouxValue value = {type, true, {0}};
    value.text.length = 0;
    return value;
}

/* For booleans, integers, dates and times. */
static inline RouxValue roux_value_i64(RouxKind kind, int64_t i64)
{
    RouxValue value = {roux_type(kind), false, {i64}};
    return value;
}

static inline RouxValue roux_value_double(double f64)
{
    RouxValue value = {roux_type(ROUX_DOUBLE), false, {0}};
    value.f64 = f64;
    return value;
}

static inline RouxValue roux_value_text(const char *bytes, size_t length)
{
    RouxValue value = {roux_type(ROUX_TEXT), false, {0}};
    value.text.bytes = bytes;
    value.text.length = length;
    return value;
}

static inline bool roux_column_has_value(const RouxColumn *column, size_t row)
{
    return !column->valid || (column->valid[row / 8] >> (row % 8) & 1);
}

static inline RouxValue roux_column_value(const RouxColumn *column, size_t row)
{
    RouxValue value = {column->type, !roux_column_has_value(column, row), {0}};
    if (roux_kind_has_bytes(column->type.kind)) {
        const int32_t *offsets = column->text.offsets + row;
        value.text.bytes = column->text.bytes + offsets[0];
        value.text.length = (size_t)(offsets[1] - offsets[0]);
    } else if (column->type.kind == ROUX_DOUBLE) {
        value.f64 = column->f64[row];
    } else {
        value.i64 = column->i64[row];
    }
    return value;
}

ROUX_END_PUBLIC

#endif
