/* A place's file options, checked and with their defaults. */
#ifndef ROUX_FILES_SETTINGS_H
#define ROUX_FILES_SETTINGS_H

#include "base/number_format.h"
#include "roux/options.h"

typedef enum { ROUX_FILE_CSV, ROUX_FILE_TSV, ROUX_FILE_JSON_LINES } RouxFileFormat;

/* Its strings belong to `options`, of which it holds a copy. */
typedef struct {
    json_t *options;
    RouxFileFormat format;
    char delimiter; /* the option, or the usual one for the format */
    bool has_delimiter;
    char quote;           /* 0: none */
    const char *encoding; /* NULL: UTF-8 */
    int64_t skip_rows;    /* -1: find the header */
    RouxNumberFormat number_format;
    bool has_decimal, has_thousands;
    const char *date_format;  /* may be NULL */
    const char **null_values; /* NULL-terminated */
    RouxSchema *types;        /* may be NULL */
    int64_t max_rejects;      /* -1: not set */
    const char *file_column;  /* may be NULL */
    bool header, trim, bom, escape_formulas;
} RouxFileSettings;

extern const RouxOptionSpec roux_file_options[];

/* The format comes from the options or else from `path`. */
RouxFileSettings *roux_file_settings_new(const RouxOptions *options, const char *path,
                                         RouxError **err);
void roux_file_settings_free(RouxFileSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxFileSettings, roux_file_settings_free)

/* The `format` option, or what the path's extension says. */
bool roux_file_format(const RouxOptions *options, const char *path, RouxFileFormat *format,
                      RouxError **err);
bool roux_file_is_gzip(const char *path);

bool roux_file_is_null_value(const RouxFileSettings *settings, const char *text, size_t length);
/* Whether a spreadsheet would run the text, or would once the apostrophes before it were gone. */
bool roux_is_formula(const char *text, size_t length);
/* Under escape_formulas, drops the apostrophe that writing put before a formula. */
void roux_unescape_formula(const RouxFileSettings *settings, const char **text, size_t *length);

#endif
