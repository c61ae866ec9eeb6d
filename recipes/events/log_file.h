/* A file that may be, or may have been, an input; and questions about its content, which is taken
 * as it is after unzipping. A file that cannot be read holds nothing. */
#ifndef ROUX_RECIPES_EVENTS_LOG_FILE_H
#define ROUX_RECIPES_EVENTS_LOG_FILE_H

#include "connectors/files/paths.h"
#include "recipes/events/mark.h"

typedef struct {
    RouxFile *file;
    RouxLogStamp stamp;
    char *origin;     /* as a mark's; NULL unless its new lines are to be taken */
    RouxMark *mark;   /* borrowed; NULL if it is new */
    int64_t since_ns; /* if the input does not match it: it is wanted for being newer than this */
    bool has_had_turn;

    GString *head;  /* NULL until it is needed */
    int64_t length; /* -1 until then */
} RouxLogFile;

/* NULL unless it is an ordinary file. */
RouxLogFile *roux_log_file_take(RouxFile *file);
void roux_log_file_free(RouxLogFile *log);
const char *roux_log_file_name(const RouxLogFile *log);

bool roux_stamp_same_file(RouxLogStamp a, RouxLogStamp b);
bool roux_stamp_equal(RouxLogStamp a, RouxLogStamp b);

/* -1, with an error, also if another file has taken its name. */
int roux_log_file_open(const RouxLogFile *log, RouxError **err);
/* Up to `length` bytes. */
GString *roux_read_unzipped(int fd, int64_t offset, size_t length);

/* It is ROUX_ERROR_DATA if gzip data is damaged or not all there. Other compression is refused. */
bool roux_log_file_measure(RouxLogFile *log, RouxError **err);
/* Whether it starts with all that the mark has read. */
bool roux_log_file_continues(RouxLogFile *log, const RouxMark *mark);
/* Sets a mark's position and hashes to the first `length` bytes of the file. */
void roux_log_file_mark(RouxLogFile *log, int64_t length, RouxMark *mark);
/* Whether the two agree as far as both go, within the first window. It seldom opens `other`. */
bool roux_log_file_starts_like(RouxLogFile *log, RouxLogFile *other);
/* Whether `whole` starts with all of `part`. */
bool roux_log_file_is_start_of(RouxLogFile *part, RouxLogFile *whole);
/* Moves the mark to just past its last line, if the file has that line exactly once. */
bool roux_log_file_find_last_line(RouxLogFile *log, RouxMark *mark);

#endif
