/* A source turns the lines of one file into records, and enters its columns in the survey. */
#ifndef ROUX_FILES_SOURCE_H
#define ROUX_FILES_SOURCE_H

#include "connectors/files/survey.h"

/* All borrowed, for as long as the source lives. */
typedef struct {
    const RouxFile *file;
    const RouxFileSettings *settings;
    const RouxSchema *written; /* all the columns in order, if Roux wrote the file; may be NULL */
    RouxSpellings *spellings;
    RouxSurvey *survey;
    RouxLines *lines;
    bool is_new; /* to the survey */
} RouxSourceInput;

/* An implementation embeds this first. */
typedef struct RouxRecordSource RouxRecordSource;
struct RouxRecordSource {
    /* Passes over blank rows. A cell's column is its index in the survey. */
    RouxNext (*next)(RouxRecordSource *, RouxRecord *, RouxError **);
    void (*close)(RouxRecordSource *);
};

RouxRecordSource *roux_csv_source_open(const RouxSourceInput *input, RouxError **err);
RouxRecordSource *roux_json_source_open(const RouxSourceInput *input);

#endif
