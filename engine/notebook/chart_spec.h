/* Reading a Vega-Lite spec against its data. Vega-Lite passes over most mistakes and draws an empty
 * chart, so they are caught here, and what a spec leaves out is filled in on the way. */
#ifndef ROUX_NOTEBOOK_CHART_SPEC_H
#define ROUX_NOTEBOOK_CHART_SPEC_H

#include "base/base.h"

typedef struct {
    const json_t *datasets; /* the spec's named data; may be NULL */
    const json_t *culprit;  /* after a failure, the part of the spec at fault */
    RouxError **err;
} RouxChartCheck;

/* What the rows hold at one point in a spec. */
typedef struct {
    /* Each field's Vega-Lite type by its name: null if it is unknown, and false if two columns have
     * the name. NULL if there are no rows at all. */
    json_t *types;
    bool is_open; /* there may be more, whose names the values decide */
} RouxChartFields;

static inline void roux_chart_fields_clear(RouxChartFields *fields)
{
    json_decref(fields->types);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxChartFields, roux_chart_fields_clear)

/* chart_view.c: checks and completes a spec in place. `rows` may be NULL. */
bool roux_chart_complete(RouxChartCheck *check, json_t *spec, const RouxBatch *rows);

/* chart_transform.c: checks a list of transforms, and changes `fields` as they do. */
bool roux_chart_transform(RouxChartCheck *check, json_t *transforms, RouxChartFields *fields);

/* chart_expression.c */

/* Checks each field that it names. `is_number` says that it only does arithmetic on numbers. */
bool roux_chart_check_expression(RouxChartCheck *check, const RouxChartFields *fields,
                                 json_t *expression, bool *is_number);
/* An expression, {"field": …}, or any nesting of those in lists, "and", "or" and "not". */
bool roux_chart_check_predicate(RouxChartCheck *check, const RouxChartFields *fields, json_t *part);

/* chart_fields.c */

/* Sets the error, and blames `culprit`, which may be NULL. Returns false. */
bool roux_chart_refuse(RouxChartCheck *check, const json_t *culprit, const char *format, ...)
    ROUX_PRINTF(3);
/* Fails, with a suggestion, unless `word` is one of `choices`, which spaces separate. */
bool roux_chart_check_word(RouxChartCheck *check, const json_t *culprit, const char *what,
                           const char *word, const char *choices);
/* `word` may be NULL. */
bool roux_chart_word_in(const char *word, const char *choices);
/* The member if it is text, or else NULL. */
static inline const char *roux_chart_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Where a view names its mark; may be NULL. */
static inline const json_t *roux_chart_mark(const json_t *view)
{
    const json_t *mark = json_object_get(view, "mark");
    return json_is_object(mark) ? json_object_get(mark, "type") : mark;
}

RouxChartFields roux_chart_fields_of_rows(const RouxBatch *rows);
/* Replaces `fields` with those of a spec's "data". */
bool roux_chart_fields_of_data(RouxChartCheck *check, const json_t *data, RouxChartFields *fields);
/* Fails unless a field has exactly this name. */
bool roux_chart_require_field(RouxChartCheck *check, const RouxChartFields *fields,
                              const json_t *culprit, const char *name);
/* Checks a field's name, or a list of them, and respells each as Vega-Lite needs it. Anything else
 * passes. */
bool roux_chart_resolve(RouxChartCheck *check, const RouxChartFields *fields, json_t *names);
/* The column's name, from that spelling. */
char *roux_chart_unescape(const char *field);
/* Of a name, or the one that a list of them share; NULL if it is unknown. */
const char *roux_chart_type_of(const RouxChartFields *fields, const json_t *names);
/* Makes labels of those of the named fields that are numbers or times. */
void roux_chart_make_ordinal(RouxChartFields *fields, const json_t *names);
/* The type of an aggregate or window function {"op": …} over a field of `type`. */
const char *roux_chart_type_after(const char *operation, const char *type);

#endif
