/* A file as lines of valid UTF-8: unzipped, decoded, and without its byte order mark. LF, CRLF and
 * CR each end a line. */
#ifndef ROUX_FILES_LINES_H
#define ROUX_FILES_LINES_H

#include "connectors/files/paths.h"

typedef struct RouxLines RouxLines;

/* Valid until the next call that reads. */
typedef struct {
    const char *text;
    size_t length;      /* without the line end */
    size_t full_length; /* with it, if there is one */
    long number;        /* from 1 */
} RouxLine;

/* Where a line starts. */
typedef struct {
    int64_t offset;
    long n_lines_before;
} RouxLineStart;

typedef enum { ROUX_NEXT_FOUND, ROUX_NEXT_END, ROUX_NEXT_FAILED } RouxNext;

/* Borrows its arguments. The file is one that roux_files_match gave. A NULL encoding is UTF-8. */
RouxLines *roux_lines_open(const RouxFile *file, const char *encoding, const RouxMonitor *monitor,
                           RouxError **err);
void roux_lines_close(RouxLines *lines);

RouxNext roux_lines_next(RouxLines *lines, RouxLine *line, RouxError **err);

/* Lines stay in memory until they are forgotten, so that a caller can go back to them. */
void roux_lines_forget(RouxLines *lines);
RouxLineStart roux_lines_tell(const RouxLines *lines);
void roux_lines_seek(RouxLines *lines, RouxLineStart start);
/* All that was read from `start` on, as one line. */
RouxLine roux_lines_since(const RouxLines *lines, RouxLineStart start);

#endif
