/* Rows as text, for people and for programs. */
#ifndef ROUX_BASE_RENDER_H
#define ROUX_BASE_RENDER_H

#include "base/base.h"

/* An aligned table of the first `n_rows` rows. Control characters are shown as escapes. */
void roux_render_table(GString *out, const RouxBatch *batch, size_t n_rows, bool colour);

typedef struct {
    char delimiter, quote;
} RouxCsvStyle;

/* One field, quoted only if it would not read back otherwise, as empty text would not. */
void roux_render_csv_text(GString *out, const char *bytes, size_t length, RouxCsvStyle style);
/* These two end their line. NULL is an empty field. */
void roux_render_csv_header(GString *out, const RouxSchema *schema, RouxCsvStyle style);
void roux_render_csv_row(GString *out, const RouxBatch *batch, size_t row, RouxCsvStyle style);

/* In quotes. */
void roux_render_json_text(GString *out, const char *bytes, size_t length);
/* One object, with numbers exact, times in ISO 8601, and NaN and infinities as strings. */
void roux_render_json_row(GString *out, const RouxBatch *batch, size_t row);
/* The same values, as a list. */
void roux_render_json_values(GString *out, const RouxBatch *batch, size_t row);
/* Any JSON on one line, with each number in the fewest digits that keep it. */
void roux_render_json(GString *out, const json_t *json);

#endif
