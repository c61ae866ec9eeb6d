/* What is wrong with a line of JSON that yajl has read. */
#ifndef ROUX_BASE_JSON_FAULTS_H
#define ROUX_BASE_JSON_FAULTS_H

#include <yajl/yajl_parse.h>

#include "base/base.h"

/* Says why the parser stopped, `offset` bytes into a line of valid UTF-8. Returns false. */
bool roux_json_fail_syntax(yajl_handle yajl, const char *line, size_t offset, RouxError **err);
/* Fails on half of a surrogate pair, in whose place yajl would put another character. */
bool roux_json_check_surrogates(const char *line, size_t length, RouxError **err);

#endif
