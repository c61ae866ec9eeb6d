/* Text for JSON, which cannot hold the bytes that an error or a script may quote. */
#ifndef ROUX_BASE_JSON_TEXT_H
#define ROUX_BASE_JSON_TEXT_H

#include "base/base.h"

/* A string in which what is not UTF-8 is replaced. NULL stays NULL, for json_pack's o? and o*. */
static inline json_t *roux_json_text(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return json_string(valid);
}

#endif
