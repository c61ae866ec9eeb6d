/* A key's values become tokens. The first two tokens of a row make a word, whose number makes one
 * with the third, and so on; the last number is the group. */
#include "eventstore/query/groups.h"

#include "base/text.h"
#include "eventstore/query/query.h"
#include "eventstore/query/tokens.h"
#include "eventstore/query/word_map.h"

/* With no more combinations of codes than this in a block, each is looked up only once. */
enum { FEW_COMBINATIONS = 4096 };

typedef struct {
    RouxTokens tokens;
    RouxWordMap numbers; /* of the keys up to this one */
    RouxLane by_group;   /* tokens */
} Key;

struct RouxGroups {
    const RouxEventPlan *plan;
    RouxBudget *budget;
    size_t n;
    Key *keys;
    uint32_t groups[ROUX_CHUNK_ROWS];
    uint32_t *own_tokens; /* room for a chunk of each key's */

    /* For the block, with one of each for a key. */
    RouxQueryStep **steps, **coders;
    RouxLabels **labels;
    const uint32_t **tokens;
    RouxLabels *combined; /* may be NULL */
};

RouxGroups *roux_groups_new(const RouxEventPlan *plan, RouxBudget *budget)
{
    RouxGroups *self = g_new0(RouxGroups, 1);
    self->plan = plan;
    self->budget = budget;
    self->n = plan->n_keys == 0;
    self->own_tokens = g_new(uint32_t, plan->n_keys * ROUX_CHUNK_ROWS);
    self->keys = g_new0(Key, plan->n_keys);
    self->tokens = g_new(const uint32_t *, plan->n_keys);
    for (size_t i = 0; i < plan->n_keys; i++)
        self->keys[i].tokens.budget = budget;
    return self;
}

void roux_groups_free(RouxGroups *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->plan->n_keys; i++) {
        roux_tokens_clear(&self->keys[i].tokens);
        roux_word_map_clear(&self->keys[i].numbers, self->budget);
        roux_lane_clear(&self->keys[i].by_group, self->budget);
    }
    g_free((void *)self->tokens);
    g_free(self->own_tokens);
    g_free(self->keys);
    g_free(self);
}

size_t roux_groups_count(const RouxGroups *self)
{
    return self->n;
}

RouxDatum roux_groups_key(const RouxGroups *self, size_t group, size_t key)
{
    const Key *of = &self->keys[key];
    return roux_tokens_value(&of->tokens, ((const uint32_t *)of->by_group.items)[group]);
}

static bool keep_new_groups(RouxGroups *self, size_t n_groups, const uint16_t *firsts,
                            RouxError **err)
{
    if (n_groups > ROUX_MAX_GROUPS) {
        g_autofree char *most = roux_count_text(ROUX_MAX_GROUPS);
        roux_error_set(err, ROUX_ERROR_LIMIT, "the query is past the limit of %s groups", most);
        return roux_error_hint(err, "Narrow the filter, or group by less.");
    }
    for (size_t k = 0; k < self->plan->n_keys; k++) {
        uint32_t *kept =
            roux_lane_fit(&self->keys[k].by_group, n_groups, sizeof *kept, self->budget, err);
        if (!kept)
            return false;
        for (size_t group = self->n; group < n_groups; group++)
            kept[group] = self->tokens[k][firsts[group - self->n]];
    }
    self->n = n_groups;
    return true;
}

/* Of the first `n` of each key's `tokens`. */
static bool find_groups(RouxGroups *self, size_t n, uint32_t *groups, RouxError **err)
{
    size_t n_keys = self->plan->n_keys;
    uint64_t words[ROUX_CHUNK_ROWS];
    uint16_t firsts[ROUX_CHUNK_ROWS];
    static const uint32_t zeros[ROUX_CHUNK_ROWS];
    const uint32_t *before = n_keys > 1 ? self->tokens[0] : zeros;
    for (size_t k = n_keys > 1; k < n_keys; k++, before = groups) {
        roux_kernel_join(n, before, self->tokens[k], words);
        if (!roux_word_map_number(&self->keys[k].numbers, words, n, groups, firsts, self->budget,
                                  err))
            return false;
    }
    size_t n_groups = self->keys[n_keys - 1].numbers.n;
    return n_groups == self->n || keep_new_groups(self, n_groups, firsts, err);
}

static bool find_combinations(void *data, const RouxDatum *codes, size_t n, uint32_t *groups,
                              RouxError **err)
{
    RouxGroups *self = data;
    RouxDatum values[ROUX_CHUNK_ROWS];
    uint32_t below = 1;
    for (size_t k = self->plan->n_keys; k-- > 0; below *= self->coders[k]->n_codes) {
        for (size_t i = 0; i < n; i++)
            values[i] = roux_step_entry(self->steps[k],
                                        (uint32_t)codes[i].i64 / below % self->coders[k]->n_codes);
        uint32_t *tokens = self->own_tokens + k * ROUX_CHUNK_ROWS;
        self->tokens[k] = tokens;
        if (!roux_tokens_find(&self->keys[k].tokens, values, n, tokens, err))
            return false;
    }
    return find_groups(self, n, groups, err);
}

void roux_groups_bind(RouxGroups *self, RouxBinder *binder)
{
    size_t n_keys = self->plan->n_keys;
    if (n_keys == 0)
        return;
    self->steps = roux_binder_alloc(binder, n_keys, sizeof(RouxQueryStep *));
    self->coders = roux_binder_alloc(binder, n_keys, sizeof(RouxQueryStep *));
    self->labels = roux_binder_alloc(binder, n_keys, sizeof(RouxLabels *));
    for (size_t k = 0; k < n_keys; k++)
        self->steps[k] = roux_step_bind(binder, self->plan->keys[k]);
    RouxQueryStep *coder =
        roux_steps_as_codes(binder, self->steps, n_keys, FEW_COMBINATIONS, self->coders);
    self->combined =
        coder ? roux_labels_bind_codes(binder, coder, (RouxLabeller){find_combinations, NULL, self})
              : NULL;
    for (size_t k = 0; !coder && k < n_keys; k++)
        self->labels[k] = roux_tokens_bind(&self->keys[k].tokens, binder, self->steps[k]);
}

const uint32_t *roux_groups_run(RouxGroups *self, const RouxPass *pass, RouxError **err)
{
    if (self->plan->n_keys == 0)
        return self->groups;
    if (self->combined)
        return roux_labels_run(self->combined, pass, err);
    for (size_t k = 0; k < self->plan->n_keys; k++)
        if (!(self->tokens[k] = roux_labels_run(self->labels[k], pass, err)))
            return NULL;
    return find_groups(self, pass->n, self->groups, err) ? self->groups : NULL;
}

uint32_t *roux_groups_adopt(RouxGroups *self, const RouxGroups *other, RouxError **err)
{
    size_t n_keys = self->plan->n_keys;
    g_autofree uint32_t *groups = g_new0(uint32_t, other->n + 1);
    uint32_t *tokens = self->own_tokens;
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func(g_free);
    for (size_t k = 0; k < n_keys; k++) {
        g_ptr_array_add(tables,
                        roux_tokens_adopt(&self->keys[k].tokens, &other->keys[k].tokens, err));
        if (!tables->pdata[k])
            return NULL;
        self->tokens[k] = tokens + k * ROUX_CHUNK_ROWS;
    }
    for (size_t first = 0; n_keys && first < other->n; first += ROUX_CHUNK_ROWS) {
        size_t n = MIN(other->n - first, ROUX_CHUNK_ROWS);
        for (size_t k = 0; k < n_keys; k++) {
            const uint32_t *theirs = (const uint32_t *)other->keys[k].by_group.items + first;
            for (size_t i = 0; i < n; i++)
                tokens[k * ROUX_CHUNK_ROWS + i] = roux_token_translate(tables->pdata[k], theirs[i]);
        }
        if (!find_groups(self, n, groups + first, err))
            return NULL;
    }
    return g_steal_pointer(&groups);
}

void roux_groups_save(const RouxGroups *self, GString *out)
{
    roux_wire_put(out, self->n);
    for (size_t k = 0; k < self->plan->n_keys; k++) {
        roux_tokens_save(&self->keys[k].tokens, out);
        roux_wire_put_lane(out, &self->keys[k].by_group, self->n, sizeof(uint32_t));
    }
}

void roux_groups_load(RouxGroups *self, RouxWire *in)
{
    self->n = roux_wire_get_count(in, ROUX_MAX_GROUPS);
    roux_wire_expect(in, self->plan->n_keys || self->n == 1);
    for (size_t k = 0; k < self->plan->n_keys; k++) {
        Key *key = &self->keys[k];
        roux_tokens_load(&key->tokens, in);
        size_t n = roux_wire_get_lane(in, &key->by_group, self->n, sizeof(uint32_t), self->budget);
        roux_wire_expect(in, n == self->n);
        for (size_t i = 0; i < n; i++)
            roux_wire_expect(
                in, roux_tokens_have(&key->tokens, ROUX_LANE_AT(key->by_group, uint32_t, i)));
    }
}
