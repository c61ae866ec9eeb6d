/* UTF-8 text: checking, measuring and shortening it, and making it fit for a message. */
#ifndef ROUX_BASE_TEXT_H
#define ROUX_BASE_TEXT_H

#include "base/base.h"

/* `name` cut to leave room within `max_bytes` (0: no limit), then "_" and six hex digits of the
 * hash of `seed`. */
char *roux_name_with_hash(const char *name, const char *seed, size_t max_bytes);

/* A value cut short and made printable, to quote in a message. */
char *roux_excerpt(const char *bytes, size_t length);
/* Appends text with control characters and invalid bytes as escapes, safe for a terminal. */
void roux_append_printable(GString *out, const char *bytes, size_t length);
/* Unlike GLib's check, it lets text hold a NUL. */
bool roux_is_utf8(const char *bytes, size_t length);
/* A form in which names that differ only in case are equal. One that is not UTF-8 stays as it is.
 */
char *roux_fold_case(const char *name);
/* How many columns of a terminal valid UTF-8 takes. */
size_t roux_display_width(const char *text, size_t length);
/* 1234567 as "1,234,567". */
char *roux_count_text(int64_t count);
/* The same, followed by the words for one or for any other number. */
char *roux_count_of(int64_t count, const char *one, const char *several);
/* The line, from 1, that holds byte `offset`. */
long roux_line_at(const char *text, size_t offset);
/* Byte by byte. */
void roux_sort_texts(GPtrArray *texts);

#endif
