/* What is known of the table that some files hold: its columns, and the evidence of their values.
 * Its size does not grow with the rows. */
#ifndef ROUX_FILES_SURVEY_H
#define ROUX_FILES_SURVEY_H

#include "connectors/files/fit.h"
#include "connectors/files/record.h"

/* The files that have one delimiter. Others may well come from a program with other habits. */
typedef struct {
    char delimiter;
    char *first_file;
} RouxFileKind;

/* The cells of a column that fit the same spellings and have the same traits. If they fit any,
 * they are also from one kind of file. */
typedef struct {
    RouxFit fit;
    size_t file_kind; /* an index into the survey's */
    int64_t count;
    bool is_uniform; /* they fit nothing, and all are the same text */
    /* The first of them. */
    char *text;
    size_t length;
    char *file;
    long line;
} RouxCellGroup;

typedef struct {
    char *name;
    char *notice; /* to be given if the column is kept; may be NULL */
    bool is_declared;
    RouxType declared;
    bool is_wanted;        /* kept even if it is empty */
    bool is_used;          /* some cell is not empty */
    bool is_parent;        /* a JSON object, whose keys are columns too */
    bool is_settled;       /* no further cell can change how it is read */
    size_t n_files;        /* with a header that names it */
    RouxCellGroup *groups; /* in order of first appearance */
    size_t n_groups, last_group;
} RouxFileColumn;

/* Counts its references. Once complete it never changes, so readers can share it. */
typedef struct {
    RouxFileColumn *columns;
    size_t n_columns;
    GHashTable *by_key, *by_folded_name; /* to an index plus one */
    RouxSchema *declared;
    GPtrArray *notices;
    GHashTable *notice_set;
    size_t n_files;    /* whose header is entered */
    int64_t n_records; /* seen so far, good or bad */
    bool is_complete;
    bool is_as_written;       /* by Roux, under these options */
    RouxFileKind *file_kinds; /* none for JSON lines */
    size_t n_file_kinds;
    size_t file_kind; /* of the file that was entered last */
} RouxSurvey;

/* Copies the declared types. */
RouxSurvey *roux_survey_new(const RouxSchema *declared);
RouxSurvey *roux_survey_ref(RouxSurvey *survey);
void roux_survey_unref(RouxSurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxSurvey, roux_survey_unref)

/* These give a column's index, or -1. A key is what the file calls a column; its name may differ.
 */
long roux_survey_find_key(const RouxSurvey *survey, const char *key);
long roux_survey_find_name(const RouxSurvey *survey, const char *name); /* ignoring case */
long roux_survey_add(RouxSurvey *survey, const char *key, const char *name, RouxError **err);

/* `name`, or else the first of name_2, name_3… whose lower-case form is not a key of `taken`.
 * `*next_suffix` is where to start looking, and is moved on. */
char *roux_distinct_name(GHashTable *taken, const char *name, int *next_suffix);

/* The same text twice is kept once. */
void roux_survey_notice(RouxSurvey *survey, const char *format, ...) ROUX_PRINTF(2);

/* For a CSV file, before its records are observed. */
void roux_survey_enter_file(RouxSurvey *survey, const RouxFile *file, char delimiter);
void roux_survey_observe(RouxSurvey *survey, RouxSpellings *spellings, const RouxFile *file,
                         const RouxRecord *record);
/* If the files named no column, the declared ones are the columns. */
void roux_survey_complete(RouxSurvey *survey);

#endif
