/* What follows OVER. A named window is written out wherever it is used. */
#include "eventstore/sql/parser.h"

#define FRAME_WORDS                                                                                \
    "rows range groups between unbounded preceding following current row and exclude no others "   \
    "group ties"

typedef struct {
    GPtrArray *partition;
    GArray *order; /* RouxOrdering */
    GString *frame;
    bool spans_time; /* the frame has an interval */
} Window;

static void parse_definition(RouxParser *p, Window *window);

static void parse_named(RouxParser *p, Window *window)
{
    const RouxToken *use = p->at;
    const char *name = roux_parse_name(p);
    const RouxToken *at = p->scope ? p->scope->windows : NULL;
    while (at && roux_token_is_name(at) && roux_token_is(at + 1, "as") && at[2].to_close) {
        g_autofree char *defined = roux_token_unquote(at);
        if (g_ascii_strcasecmp(defined, name) == 0) {
            p->at = at + 2;
            parse_definition(p, window);
            p->at = use + 1;
            return;
        }
        at = roux_token_after(at + 2);
        at = roux_token_is(at, ",") ? at + 1 : NULL;
    }
    roux_parser_fail(p, use, NULL, "no such window: %s", name);
}

static void parse_frame(RouxParser *p, Window *window)
{
    for (;;) {
        const RouxToken *token = roux_parser_peek(p);
        if (roux_token_is(token, "interval") && token[1].kind != ROUX_TOKEN_END) {
            p->at++;
            const RouxTerm *interval = roux_parse_interval(p);
            roux_term_refuse_months(p, interval);
            roux_datum_print(g_string_append_c(window->frame, ' '), interval->value);
            window->spans_time = true;
        } else if (token->kind == ROUX_TOKEN_NUMBER || roux_token_is(token, FRAME_WORDS)) {
            g_string_append_printf(window->frame, " %.*s", (int)token->length, token->text);
            p->at++;
        } else {
            return;
        }
    }
}

static void parse_definition(RouxParser *p, Window *window)
{
    if (!roux_parser_descend(p))
        return;
    roux_parser_expect(p, "(");
    if (roux_token_is_name(roux_parser_peek(p)) &&
        !roux_parser_sees(p, "partition order rows range groups"))
        parse_named(p, window);
    if (roux_parser_accept(p, "partition by"))
        roux_parse_expressions(p, window->partition);
    for (bool more = roux_parser_accept(p, "order by"); more; more = roux_parser_accept(p, ",")) {
        RouxOrdering ordering = roux_parse_direction(p, roux_parse_expression(p));
        g_array_append_val(window->order, ordering);
    }
    parse_frame(p, window);
    roux_parser_expect(p, ")");
    p->nesting--;
}

void roux_parse_window(RouxParser *p, GString *form, GPtrArray *args)
{
    g_autoptr(GPtrArray) partition = g_ptr_array_new();
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(RouxOrdering));
    g_autoptr(GString) frame = g_string_new(NULL);
    Window window = {partition, order, frame, false};
    (roux_parser_sees(p, "(") ? parse_definition : parse_named)(p, &window);

    g_string_append_printf(form, " OVER (%s%s", partition->len ? "PARTITION BY " : "",
                           roux_form_list(p, partition->len, ", "));
    g_ptr_array_extend(args, partition, NULL, NULL);
    for (size_t i = 0; i < order->len; i++) {
        RouxOrdering key = g_array_index(order, RouxOrdering, i);
        g_string_append_printf(form, "%s?%s", i ? ", " : " ORDER BY ", roux_ordering_words(key));
        g_ptr_array_add(args,
                        (RouxTerm *)(window.spans_time ? roux_term_epoch(p, key.term) : key.term));
    }
    g_string_append_printf(form, "%s)", frame->str);
}
