#include "connectors/odbc/keywords.h"

#define SECRET_KEY "pwd|pass|token|secret"

typedef struct {
    char *key, *value;
    bool braced;
} Pair;

struct RouxKeywords {
    GArray *pairs;
};

static void pair_clear(void *data)
{
    g_free(((Pair *)data)->key);
    g_free(((Pair *)data)->value);
}

static Pair *pair_at(const RouxKeywords *self, size_t index)
{
    return &g_array_index(self->pairs, Pair, index);
}

/* From after an opening brace to the end of the pair. NULL if the brace is not closed there. */
static char *read_braced(const char **cursor)
{
    g_autoptr(GString) value = g_string_new(NULL);
    const char *at = *cursor;
    for (; *at && (at[0] != '}' || at[1] == '}'); at += *at == '}' ? 2 : 1)
        g_string_append_c(value, *at);
    if (!*at)
        return NULL;
    *cursor = at + 1 + strspn(at + 1, " ");
    return **cursor && **cursor != ';' ? NULL : g_string_free(g_steal_pointer(&value), false);
}

static bool read_pair(const char **cursor, Pair *pair)
{
    size_t key_length = strcspn(*cursor, "=;");
    if ((*cursor)[key_length] != '=')
        return false;
    const char *key = *cursor;
    *cursor += key_length + 1;
    *cursor += strspn(*cursor, " ");
    pair->braced = **cursor == '{';
    if (pair->braced) {
        ++*cursor;
        pair->value = read_braced(cursor);
    } else {
        pair->value = g_strstrip(g_strndup(*cursor, strcspn(*cursor, ";")));
        *cursor += strcspn(*cursor, ";");
    }
    pair->key = pair->value ? g_strstrip(g_strndup(key, key_length)) : NULL;
    return pair->value != NULL;
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* The server would quote the value in its refusal, password and all. */
static bool check_separated(const Pair *pair, guint number, RouxError **err)
{
    if (pair->braced || matches(SECRET_KEY, pair->key) ||
        !matches("(pwd|password) *=", pair->value))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE,
                   "part %u of its connection string runs on into the password", number);
    return roux_error_hint(err, "Put a ; before the password's keyword.");
}

RouxKeywords *roux_keywords_parse(const char *text, RouxError **err)
{
    g_autoptr(RouxKeywords) self = g_new(RouxKeywords, 1);
    self->pairs = g_array_new(false, false, sizeof(Pair));
    g_array_set_clear_func(self->pairs, pair_clear);
    if (*text && !strpbrk(text, "=;:@")) {
        roux_keywords_set(self, "DSN", text);
        return g_steal_pointer(&self);
    }
    while (*(text += strspn(text, "; \t\r\n"))) {
        Pair pair;
        if (!read_pair(&text, &pair)) {
            roux_error_set(err, ROUX_ERROR_USAGE,
                           "part %u of its connection string is not KEY=value",
                           self->pairs->len + 1);
            roux_error_hint(err, "Write odbc:Driver={NAME};Server=HOST;... or odbc:DSN=NAME. Put a "
                                 "value with ; in braces, and write } there as }}.");
            return NULL;
        }
        g_array_append_val(self->pairs, pair);
        if (!check_separated(&pair, self->pairs->len, err))
            return NULL;
    }
    return g_steal_pointer(&self);
}

void roux_keywords_free(RouxKeywords *self)
{
    if (self)
        g_array_unref(self->pairs);
    g_free(self);
}

const char *roux_keywords_get(const RouxKeywords *self, const char *key)
{
    for (size_t i = 0; i < self->pairs->len; i++)
        if (g_ascii_strcasecmp(pair_at(self, i)->key, key) == 0)
            return pair_at(self, i)->value;
    return NULL;
}

void roux_keywords_set(RouxKeywords *self, const char *key, const char *value)
{
    Pair pair = {value ? g_strdup(key) : NULL, g_strdup(value), value && strchr(value, ';')};
    for (size_t i = self->pairs->len; i-- > 0;)
        if (g_ascii_strcasecmp(pair_at(self, i)->key, key) == 0)
            g_array_remove_index(self->pairs, i);
    if (value)
        g_array_append_val(self->pairs, pair);
}

void roux_keywords_set_all(RouxKeywords *self, const char *text)
{
    g_autoptr(RouxKeywords) more = roux_keywords_parse(text, NULL);
    for (size_t i = 0; more && i < more->pairs->len; i++)
        roux_keywords_set(self, pair_at(more, i)->key, pair_at(more, i)->value);
}

/* Only what was in braces is put in braces, since not every driver takes them. */
char *roux_keywords_join(const RouxKeywords *self)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < self->pairs->len; i++) {
        const Pair *pair = pair_at(self, i);
        g_autoptr(GString) value = g_string_new(pair->value);
        if (pair->braced)
            g_string_replace(value, "}", "}}", 0);
        g_string_append_printf(text, pair->braced ? "%s%s={%s}" : "%s%s=%s", i ? ";" : "",
                               pair->key, value->str);
    }
    return g_string_free(text, false);
}

void roux_keywords_hide_secrets(const RouxKeywords *self, GString *message)
{
    for (size_t i = 0; i < self->pairs->len; i++) {
        const Pair *pair = pair_at(self, i);
        if (*pair->value && matches(SECRET_KEY, pair->key))
            g_string_replace(message, pair->value, "***", 0);
    }
}
