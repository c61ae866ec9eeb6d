/* One pass over all the files of a place. It yields the good records, adds to the survey those that
 * are new to it, and sets the bad ones aside. */
#ifndef ROUX_FILES_SCAN_H
#define ROUX_FILES_SCAN_H

#include "connectors/files/rejects.h"
#include "connectors/files/source.h"

/* What a read is of. A scan borrows it. */
typedef struct {
    GPtrArray *files; /* of RouxFile */
    RouxFileSettings *settings;
    RouxSchema *written; /* as in RouxSourceInput */
    RouxSpellings spellings;
    RouxSurvey *survey;
    RouxMonitor *monitor;
} RouxScanInput;

typedef struct {
    RouxScanInput *input;
    RouxRejects *rejects; /* borrowed; NULL: they are only counted */
    const RouxFile *file;
    guint n_opened;
    RouxLines *lines;
    RouxRecordSource *source;
    RouxRecord record;
    int64_t n_records, n_bytes, n_rejected;
} RouxFileScan;

/* Start from (RouxFileScan){.input = …, .rejects = …}. */
void roux_file_scan_clear(RouxFileScan *scan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxFileScan, roux_file_scan_clear)

/* Fills `scan->record`. At the end, the survey is complete. */
RouxNext roux_file_scan_next(RouxFileScan *scan, RouxError **err);
bool roux_file_scan_to_end(RouxFileScan *scan, RouxError **err);

/* Rejects the last record because a cell does not fit its type in this spelling. False past
 * max_rejects. */
bool roux_file_scan_reject(RouxFileScan *scan, const RouxRecordCell *cell, int spelling,
                           RouxError **err);

#endif
