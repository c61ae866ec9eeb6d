#include "connectors/events/row_ends.h"

#include <string.h>

/* A quote that stays open for longer was never meant as one, and must not hold up later rows. */
enum { MAX_QUOTED_BYTES = 1 << 20 };

typedef enum { AT_FIELD_START, IN_FIELD, IN_QUOTES, AFTER_QUOTES, IN_BAD_ROW } State;

static bool is_delimiter(char byte, RouxRowMarks marks)
{
    return marks.delimiter ? byte == marks.delimiter
                           : byte == ',' || byte == ';' || byte == '\t' || byte == '|';
}

static State next_state(State state, char byte, RouxRowMarks marks)
{
    bool is_quote = marks.quote && byte == marks.quote;
    if (state == IN_QUOTES)
        return is_quote ? AFTER_QUOTES : IN_QUOTES;
    if (is_delimiter(byte, marks))
        return AT_FIELD_START;
    if (byte == ' ' || byte == '\t' || byte == '\r' || state == IN_FIELD)
        return state;
    if (is_quote)
        return IN_QUOTES;
    return state == AFTER_QUOTES ? IN_BAD_ROW : IN_FIELD;
}

/* A CR at the very end may yet be followed by its LF. */
static bool is_line_end(const char *at, const char *end)
{
    return *at == '\n' || (*at == '\r' && at + 1 < end && at[1] != '\n');
}

/* Just past the row, or NULL. As in the files connector, a badly quoted row is one line long. */
static const char *find_row_end(const char *row, const char *end, RouxRowMarks marks,
                                int64_t *n_lines)
{
    const char *first_line_end = NULL;
    State state = AT_FIELD_START;
    int64_t n_ended = 0;
    for (const char *at = row; at < end; at++) {
        if (is_line_end(at, end)) {
            n_ended++;
            first_line_end = first_line_end ? first_line_end : at;
            if (state != IN_QUOTES) {
                *n_lines += n_ended;
                return at + 1;
            }
        }
        state = state == IN_BAD_ROW ? state : next_state(state, *at, marks);
        if (first_line_end && (state == IN_BAD_ROW || at - first_line_end > MAX_QUOTED_BYTES)) {
            ++*n_lines;
            return first_line_end + 1;
        }
    }
    return NULL;
}

size_t roux_whole_rows(const char *text, size_t length, RouxRowMarks marks, int64_t *n_lines)
{
    const char *at = text;
    for (const char *next; (next = find_row_end(at, text + length, marks, n_lines));)
        at = next;
    return (size_t)(at - text);
}

size_t roux_count_fields(const char *text, size_t length, RouxRowMarks marks)
{
    const char *end = text + length;
    State state = AT_FIELD_START;
    size_t n_fields = 1;
    for (const char *at = text; at < end && (state == IN_QUOTES || !is_line_end(at, end)); at++) {
        n_fields += state != IN_QUOTES && is_delimiter(*at, marks);
        state = next_state(state, *at, marks);
    }
    return state == IN_QUOTES ? 0 : n_fields;
}
