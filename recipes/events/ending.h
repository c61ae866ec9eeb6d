/* What follows a file's last whole line or row. It must not be taken while its rest may yet come,
 * nor be left for ever. */
#ifndef ROUX_RECIPES_EVENTS_ENDING_H
#define ROUX_RECIPES_EVENTS_ENDING_H

#include "recipes/events/listing.h"

typedef struct {
    const char *bytes;
    size_t length;
} RouxEnding;

bool roux_ending_is_blank(RouxEnding ending);
/* Whether nothing more will be written to the file, so that its ending is taken as it is. */
bool roux_log_is_finished(const RouxLogListing *listing, const RouxLogFile *log);
/* Whether it has been left alone for so long that an ending is taken if it is whole. */
bool roux_log_is_quiet(const RouxLogFile *log);
/* Whether it lacks only its line end. `at` is that of a feed of the file `fd`, just flushed. */
bool roux_ending_is_whole(RouxEnding ending, int fd, RouxFeedPosition at,
                          const RouxOptions *options);
/* Says why it waits. It starts on that `line` of the file. */
void roux_ending_report(RouxEnding ending, const char *name, int64_t line, RouxMonitor *monitor);

#endif
