#include "eventstore/sql/tree.h"

#include <string.h>
#include <xxhash.h>

typedef struct {
    void *object;
    GDestroyNotify release;
} Owned;

const RouxDialect roux_event_syntax = {
    .name = "SQLite", .bracket_names = true, .backtick_names = true, .names_ignore_case = true};

static guint hash_term(const void *key)
{
    const RouxTerm *term = key;
    uint64_t hash = (uintptr_t)term->item ^ (uintptr_t)term->relation ^ term->column << 32;
    if (term->form)
        hash += g_str_hash(term->form);
    if (term->n_args)
        hash = XXH3_64bits_withSeed(term->args, term->n_args * sizeof(void *), hash);
    if (roux_datum_has_bytes(term->value))
        return (guint)XXH3_64bits_withSeed(term->value.bytes, term->value.length, hash);
    return (guint)XXH3_64bits_withSeed(&term->value.i64, sizeof(int64_t), hash);
}

static gboolean terms_are_equal(const void *first, const void *second)
{
    const RouxTerm *a = first, *b = second;
    return a->kind == b->kind && a->op == b->op && a->kinds == b->kinds && a->item == b->item &&
           a->column == b->column && a->n_months == b->n_months && a->relation == b->relation &&
           a->aggregate.kind == b->aggregate.kind && g_strcmp0(a->form, b->form) == 0 &&
           a->value.kind == b->value.kind && roux_datum_compare(a->value, b->value) == 0 &&
           a->n_args == b->n_args &&
           (!a->n_args || memcmp(a->args, b->args, a->n_args * sizeof(void *)) == 0);
}

RouxTree *roux_tree_new(const char *sql, RouxError **err)
{
    g_autoptr(RouxTree) tree = g_new(RouxTree, 1);
    *tree = (RouxTree){.sql = g_strdup(sql),
                       .reads = json_object(),
                       .terms = g_hash_table_new(hash_term, terms_are_equal),
                       .owned = g_array_new(false, false, sizeof(Owned))};
    tree->notices = roux_tree_list(tree);
    tree->tokens = roux_sql_tokenize(&roux_event_syntax, tree->sql, err);
    if (!tree->tokens)
        return NULL;
    roux_tree_own(tree, tree->tokens, (GDestroyNotify)g_array_unref);
    return g_steal_pointer(&tree);
}

void roux_tree_free(RouxTree *tree)
{
    if (!tree)
        return;
    g_hash_table_unref(tree->terms);
    for (size_t i = tree->owned->len; i--;) {
        Owned owned = g_array_index(tree->owned, Owned, i);
        owned.release(owned.object);
    }
    g_array_unref(tree->owned);
    json_decref(tree->reads);
    g_free(tree->sql);
    g_free(tree);
}

void roux_tree_give_notices(const RouxTree *tree, RouxMonitor *monitor)
{
    for (size_t i = 0; i < tree->notices->len; i++)
        roux_monitor_notice(monitor, "%s", (const char *)tree->notices->pdata[i]);
}

void *roux_tree_own(RouxTree *tree, void *object, GDestroyNotify release)
{
    Owned owned = {object, release};
    g_array_append_val(tree->owned, owned);
    return object;
}

GPtrArray *roux_tree_list(RouxTree *tree)
{
    return roux_tree_own(tree, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

const char *roux_tree_format(RouxTree *tree, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return roux_tree_own(tree, text, g_free);
}

static GArray *new_array(RouxTree *tree, guint item_size)
{
    return roux_tree_own(tree, g_array_new(false, false, item_size), (GDestroyNotify)g_array_unref);
}

RouxRelation *roux_tree_relation(RouxTree *tree, RouxRelationKind kind)
{
    RouxRelation *relation = ROUX_TREE_NEW(tree, RouxRelation, 1);
    *relation = (RouxRelation){.kind = kind,
                               .id = ++tree->n_ids,
                               .columns = new_array(tree, sizeof(RouxResultColumn)),
                               .items = roux_tree_list(tree),
                               .keys = roux_tree_list(tree),
                               .aggregates = roux_tree_list(tree),
                               .captured = roux_tree_list(tree),
                               .order = new_array(tree, sizeof(RouxOrdering)),
                               .parts = roux_tree_list(tree),
                               .operators = roux_tree_list(tree)};
    return relation;
}

static void inherit(RouxTerm *term)
{
    enum { CONSTANTS_PER_OPERATION = 100 }; /* a long IN list is cheap, but not free */
    if (term->kind != ROUX_TERM_VENEER && term->n_args)
        term->size += 1 + term->n_args / CONSTANTS_PER_OPERATION;
    for (size_t i = 0; i < term->n_args; i++) {
        const RouxTerm *arg = term->args[i];
        term->traits |= arg->traits;
        if (term->item && arg->item && arg->item != term->item)
            term->traits |= ROUX_READS_SEVERAL;
        term->item = term->item ? term->item : arg->item;
        term->size += arg->size;
        term->depth = MAX(term->depth, arg->depth + 1);
    }
}

static void *copy(RouxTree *tree, const void *bytes, size_t length)
{
    char *kept = ROUX_TREE_NEW(tree, char, length + 1);
    return length ? memcpy(kept, bytes, length) : kept;
}

const RouxTerm *roux_tree_term(RouxTree *tree, RouxTerm model)
{
    inherit(&model);
    RouxTerm *term = g_hash_table_lookup(tree->terms, &model);
    if (term)
        return term;
    if (model.form)
        model.form = copy(tree, model.form, strlen(model.form));
    if (model.n_args)
        model.args = copy(tree, model.args, model.n_args * sizeof(void *));
    if (roux_datum_has_bytes(model.value))
        model.value.bytes = copy(tree, model.value.bytes, model.value.length);
    term = copy(tree, &model, sizeof model);
    if (!(term->traits & ROUX_IS_VOLATILE))
        g_hash_table_add(tree->terms, term);
    return term;
}

const RouxTerm *roux_tree_constant(RouxTree *tree, RouxDatum value)
{
    unsigned kinds = value.kind == ROUX_DATUM_NULL ? 0 : 1U << value.kind;
    return roux_tree_term(tree, (RouxTerm){ROUX_TERM_CONSTANT, .value = value, .kinds = kinds});
}

const char *roux_ordering_words(RouxOrdering ordering)
{
    if (ordering.descending)
        return ordering.nulls_first ? " DESC NULLS FIRST" : " DESC";
    return ordering.nulls_first ? "" : " NULLS LAST";
}

GPtrArray *roux_relation_terms(const RouxRelation *relation)
{
    GPtrArray *terms = g_ptr_array_new();
    for (size_t i = 0; i < relation->columns->len; i++)
        g_ptr_array_add(terms, (RouxTerm *)roux_relation_column(relation, i)->term);
    return terms;
}

bool roux_compound_keeps_all_rows(const RouxRelation *compound, size_t first_operator)
{
    for (size_t i = first_operator; i < compound->operators->len; i++)
        if (!g_str_equal(compound->operators->pdata[i], ROUX_UNION_ALL))
            return false;
    return true;
}
