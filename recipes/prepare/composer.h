/* Writes the SQL for columns that a step works out, one column after another, and with each the
 * condition under which that SQL is right. Texts last as long as the pipeline, and can be used as
 * operands without brackets. */
#ifndef ROUX_RECIPES_PREPARE_COMPOSER_H
#define ROUX_RECIPES_PREPARE_COMPOSER_H

#include "recipes/prepare/pipeline.h"

typedef struct {
    RouxPipeline *pipeline;
    bool lacking; /* the database has no way to do something that was asked */

    /* Of the current column. */
    const char *fits; /* NULL: always */
    size_t depth;

    GPtrArray *layers;  /* for each depth, a GString of the values that are named there */
    GHashTable *by_sql; /* their names */
} RouxComposer;

RouxComposer roux_composer_make(RouxPipeline *pipeline);
void roux_composer_clear(RouxComposer *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxComposer, roux_composer_clear)

void roux_composer_begin_column(RouxComposer *self);
/* Adds the layers that the columns need before their own. */
void roux_composer_add_layers(const RouxComposer *self);

const char *roux_compose(RouxComposer *self, const char *format, ...) ROUX_PRINTF(2);
const char *roux_compose_lack(RouxComposer *self);
const char *roux_compose_text(RouxComposer *self, const char *text);
const char *roux_compose_value(RouxComposer *self, RouxValue value);
const char *roux_compose_column(RouxComposer *self, const RouxField *field);
/* The same, made to compare byte by byte if it is text. */
const char *roux_compose_comparable(RouxComposer *self, const char *sql, RouxKind kind);
/* The same, with NULL for empty text. */
const char *roux_compose_unless_empty(RouxComposer *self, const char *sql, RouxKind kind);
/* A plain CAST. */
const char *roux_compose_cast(RouxComposer *self, const char *sql, RouxType type);
enum { ROUX_TO_THE_END = 1000000000 }; /* a length */
/* Characters `from` (counted from 1) to `from + length - 1`. */
const char *roux_compose_slice(RouxComposer *self, const char *text, long from, long length);

#define ROUX_CALL(composer, function, ...)                                                         \
    roux_compose_call(composer, function, (const char *const[3]){__VA_ARGS__})
const char *roux_compose_call(RouxComposer *self, RouxFunction function,
                              const char *const operands[3]);
bool roux_composer_has(const RouxComposer *self, RouxFunction function);

/* The column is right only where `condition` holds or `subject` is NULL. What is composed after
 * this is evaluated only there. */
void roux_compose_require(RouxComposer *self, const char *subject, const char *condition);
/* A name for a value, so that it is worked out once however often it is used. */
const char *roux_compose_let(RouxComposer *self, const char *sql);

/* As roux_value_cast, except that empty text is NULL in any other type. */
const char *roux_compose_conversion(RouxComposer *self, const char *sql, RouxType from,
                                    RouxType to);

#endif
