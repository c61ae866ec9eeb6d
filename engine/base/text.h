/* Small services on names and on the text files that people write. */
#ifndef ROUX_BASE_TEXT_H
#define ROUX_BASE_TEXT_H

#include "base/base.h"

/* The name that `typed` is most likely a slip for; NULL if none is close. */
const char *roux_nearest_name(const char *typed, const char *const *names, size_t n);
const char *roux_nearest_column(const RouxSchema *schema, const char *typed);
/* Hints at the nearest name or, failing that, lists a few. Returns false. */
bool roux_error_suggest(RouxError **err, const char *typed, const char *const *names, size_t n);

/* A 128-bit content hash, as 32 hex digits. */
char *roux_hash(const void *bytes, size_t length);
/* The same for JSON, whatever the order of its keys. */
char *roux_hash_json(const json_t *json);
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

/* A UTF-8 script without its byte order mark. Errors name the file as `path`, which is relative
 * to `dir`. A missing file is ROUX_ERROR_NOT_FOUND. */
char *roux_read_script(const char *dir, const char *path, RouxError **err);

#endif
