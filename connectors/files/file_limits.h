/* The stated limits on what a file may hold. */
#ifndef ROUX_FILES_FILE_LIMITS_H
#define ROUX_FILES_FILE_LIMITS_H

enum {
    ROUX_MB = 1 << 20,
    ROUX_MAX_FIELD_MB = 32,
    ROUX_MAX_LINE_MB = 64, /* unzipped and decoded; also of a row that spans lines */
    ROUX_MAX_FILE_COLUMNS = 16384,
    ROUX_MAX_NESTING = 100,
    ROUX_MAX_NAME_BYTES = 4096,
};

#endif
