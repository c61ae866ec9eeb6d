/* The byte order mark, with which some programs start a file in UTF-8. */
#ifndef ROUX_BASE_BOM_H
#define ROUX_BASE_BOM_H

#include <string.h>

#define ROUX_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The bytes to skip for the mark that a text starts with; 0 if it has none. */
static inline size_t roux_bom_length(const char *text, size_t length)
{
    size_t n_bytes = strlen(ROUX_BYTE_ORDER_MARK);
    return length >= n_bytes && memcmp(text, ROUX_BYTE_ORDER_MARK, n_bytes) == 0 ? n_bytes : 0;
}

#endif
