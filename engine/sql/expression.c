#include "sql/expression.h"

const RouxDialect roux_any_dialect = {
    .bracket_names = true, .backtick_names = true, .dollar_strings = true, .escape_strings = true};

static const char words_before_operands[] =
    "distinct all case when then else and or not between like ilike glob in from for by where zone";
static const char words_like_operands[] =
    "distinct all case when not null true false from order in "
    "between like ilike glob partition where";

const RouxToken *roux_expression_find_stray(const RouxToken *first)
{
    for (const RouxToken *at = first; at->kind != ROUX_TOKEN_END; at = roux_token_after(at)) {
        if (roux_token_is(at, ", ; ( ) [ ]") && !at->to_close)
            return at;
    }
    return NULL;
}

bool roux_expression_may_be_column(const RouxToken *first, const RouxToken *at)
{
    if (!roux_token_is_name(at) || roux_token_is(at, words_like_operands) ||
        roux_token_is(at + 1, "( .") || at[1].kind == ROUX_TOKEN_STRING)
        return false;
    if (at == first)
        return true;
    if (at - first >= 2 && roux_token_is(at - 2, "extract"))
        return false;
    if (at[-1].kind == ROUX_TOKEN_SYMBOL)
        return !roux_token_is(at - 1, ") ] ::");
    return roux_token_is(at - 1, words_before_operands);
}
