/* Blocks give back what was put in, under every encoding, with and without vector instructions. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "../support/store.h"
#include "eventstore/simd.h"
#include "eventstore/store/block_format.h"

enum { SEED = 20261226, N_BLOCKS = 40, N_FIELDS = 8 };

static uint64_t random_word(GRand *random)
{
    return (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
}

static uint64_t random_bits(GRand *random, unsigned width)
{
    return width ? random_word(random) >> (64 - width) : 0;
}

static void test_every_width(void)
{
    enum { N = 203 };
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (unsigned width = 0; width <= 64; width += width == ROUX_MAX_ODD_WIDTH ? 8 : 1) {
        uint64_t numbers[N], words[N];
        for (size_t i = 0; i < N; i++)
            numbers[i] = random_bits(random, width);
        g_autofree uint8_t *packed = g_malloc0(roux_bits_size(N, width) + ROUX_BITS_SLACK);
        roux_bits_pack(numbers, N, width, packed);
        roux_bits_unpack_words(packed, width, N, 0, 1, words);
        g_assert_cmpmem(words, sizeof words, numbers, sizeof numbers);
        if (width > ROUX_MAX_CODE_WIDTH)
            continue;
        uint32_t codes[N + 8], limited[N + 8], limit = (uint32_t)numbers[0], total = 5;
        roux_bits_unpack(packed, width, N, limit, limited);
        roux_bits_unpack(packed, width, N, UINT32_MAX, codes);
        roux_bits_accumulate(codes, N, total, (uint32_t)-3, UINT32_MAX);
        for (size_t i = 0; i < N; i++) {
            total += (uint32_t)numbers[i] - 3;
            g_assert_cmpuint(limited[i], ==, MIN(numbers[i], limit));
            g_assert_cmpuint(codes[i], ==, total);
        }
    }
}

typedef enum {
    SPREAD,
    CLIMBING,
    FEW,
    EXTREME_INTEGERS,
    DECIMALS,
    EXTREME_DOUBLES,
    ANY_DOUBLES,
    FLAGS,
    TEXTS,
    LISTS,
    MIXED,
} Shape;

typedef struct {
    Shape shape;
    unsigned width;
    uint64_t base, step;
    double share; /* of rows that have a value */
} Recipe;

static RouxDatum make_bytes(RouxDatumKind kind, uint64_t number, GStringChunk *store)
{
    char text[64] = "";
    int length = number == 0 ? 0 : g_snprintf(text, sizeof text, "/a/long/path/%" PRIx64, number);
    if (number % 3 == 0)
        text[length / 2] = '\0';
    if (kind == ROUX_DATUM_LIST && length)
        text[0] = text[length - 1] = ROUX_ITEM_END;
    return roux_datum_keep(roux_datum_bytes(kind, text, (size_t)length), store);
}

static RouxDatum make_value(const Recipe *recipe, size_t row, GRand *random, GStringChunk *store)
{
    static const int64_t integers[] = {INT64_MIN, INT64_MAX, 0, -1, INT64_MAX - 1};
    static const double doubles[] = {-0.0, 0.0, INFINITY, -INFINITY, DBL_MAX, DBL_TRUE_MIN, 0.1};
    uint64_t number = random_bits(random, recipe->width);
    switch (recipe->shape == MIXED ? (Shape)g_rand_int_range(random, 0, MIXED) : recipe->shape) {
    case SPREAD:
        return roux_datum_i64(ROUX_DATUM_INTEGER, (int64_t)(recipe->base + number * recipe->step));
    case CLIMBING:
        number = (row << recipe->width / 2) + number % 5;
        return roux_datum_i64(ROUX_DATUM_INTEGER, (int64_t)(recipe->base + number * recipe->step));
    case FEW:
        return roux_datum_i64(ROUX_DATUM_INTEGER, (int64_t)((number % 9) << (number % 9 * 3)));
    case EXTREME_INTEGERS:
        return roux_datum_i64(ROUX_DATUM_INTEGER, integers[number % G_N_ELEMENTS(integers)]);
    case DECIMALS:
        return roux_datum_f64(((double)(number >> 14) - 9) / roux_power_of_ten(recipe->width % 10));
    case EXTREME_DOUBLES:
        return roux_datum_f64(doubles[number % G_N_ELEMENTS(doubles)]);
    case ANY_DOUBLES:
        return roux_datum_f64(g_rand_double_range(random, -1e9, 1e9));
    case FLAGS:
        return roux_datum_i64(ROUX_DATUM_BOOLEAN, recipe->width % 2 ? row > 3000 : number % 2 == 1);
    case TEXTS:
        return make_bytes(ROUX_DATUM_TEXT, number >> recipe->width / 2, store);
    default:
        return make_bytes(ROUX_DATUM_LIST, number % 50, store);
    }
}

static bool is_same(RouxDatum a, RouxDatum b)
{
    return a.kind == b.kind &&
           (roux_datum_has_bytes(a) ? roux_datum_compare(a, b) == 0 : a.i64 == b.i64);
}

/* Decodes as block.h tells a query to. */
static void decode(const RouxColumnView *view, size_t chunk, size_t n, RouxDatum *data)
{
    RouxDatumKind kind = view->column->kind;
    if (view->layout == ROUX_LAYOUT_WIDE) {
        int64_t words[ROUX_CHUNK_ROWS];
        uint8_t valid[ROUX_CHUNK_ROWS];
        roux_view_words(view, chunk, words, valid);
        for (size_t i = 0; i < n; i++)
            if (!view->has_gaps || valid[i])
                data[i] = roux_datum_i64(kind, words[i]);
        return;
    }
    uint32_t codes[ROUX_CHUNK_ROWS];
    roux_view_codes(view, chunk, codes);
    for (size_t i = 0; i < n; i++) {
        g_assert_true(codes[i] < view->n_codes + view->has_gaps);
        int64_t whole = view->base + codes[i] * view->step;
        if (codes[i] < view->n_codes)
            data[i] = view->layout == ROUX_LAYOUT_LISTED ? view->dictionary[codes[i]]
                      : kind == ROUX_DATUM_DOUBLE ? roux_datum_f64((double)whole / view->divisor)
                                                  : roux_datum_i64(kind, whole);
    }
}

static void check_column(const RouxBlock *block, const RouxBlockColumn *column,
                         const RouxDatum *expected, RouxColumnView *view)
{
    g_assert_true(roux_view_open(view, block, column, NULL));
    g_autofree RouxDatum *quickly = g_new0(RouxDatum, block->n_rows);
    g_autofree RouxDatum *slowly = g_new0(RouxDatum, block->n_rows);
    for (size_t chunk = 0; chunk < roux_count_chunks(block->n_rows); chunk++) {
        decode(view, chunk, roux_chunk_rows(block->n_rows, chunk),
               quickly + chunk * ROUX_CHUNK_ROWS);
        roux_view_data(view, chunk, slowly + chunk * ROUX_CHUNK_ROWS);
    }
    RouxDatum min = {0}, max = {0};
    for (size_t row = 0; row < block->n_rows; row++) {
        RouxDatum value = expected[row].kind == column->kind ? expected[row] : (RouxDatum){0};
        g_assert_true(is_same(quickly[row], value) && is_same(slowly[row], value));
        if (value.kind == ROUX_DATUM_NULL || roux_datum_has_bytes(value))
            continue;
        min = min.kind && roux_datum_compare(min, value) <= 0 ? min : value;
        max = roux_datum_compare(max, value) >= 0 ? max : value;
    }
    g_assert_cmpint(roux_datum_compare(column->min, min), ==, 0);
    g_assert_cmpint(roux_datum_compare(column->max, max), ==, 0);
}

static Recipe make_recipe(GRand *random)
{
    static const double shares[] = {1, 1, 1, 1, 0.99, 0.5, 0.01};
    static const uint64_t steps[] = {1, 1, 2, 7, 1000000};
    return (Recipe){(Shape)g_rand_int_range(random, 0, MIXED + 1), g_rand_int(random) % 65,
                    random_bits(random, g_rand_int(random) % 65) - 100,
                    steps[g_rand_int(random) % G_N_ELEMENTS(steps)],
                    shares[g_rand_int(random) % G_N_ELEMENTS(shares)]};
}

/* Gives the encodings that it came across. */
static unsigned check_random_block(RouxDraft *draft, size_t n_rows, GRand *random)
{
    static const char *const names[N_FIELDS] = {"a", "b", "", "é", "a.b", "f", "g", "h"};
    g_autoptr(GStringChunk) store = g_string_chunk_new(65536);
    g_autofree RouxDatum *data = g_new0(RouxDatum, n_rows * N_FIELDS);
    size_t n_values[N_FIELDS] = {0};
    roux_draft_extend(draft, n_rows);
    for (size_t i = 0; i < N_FIELDS; i++) {
        Recipe recipe = make_recipe(random);
        uint32_t field = roux_draft_field(draft, names[i], strlen(names[i]));
        for (size_t row = 0; row < n_rows; row++) {
            if (i > 0 && recipe.share < 1 && g_rand_double(random) > recipe.share)
                continue;
            data[i * n_rows + row] = make_value(&recipe, row, random, store);
            roux_draft_put(draft, row, field, data[i * n_rows + row]);
            n_values[i]++;
        }
    }
    g_autoptr(GBytes) bytes = roux_draft_encode(draft, NULL);
    g_autoptr(RouxBlock) block = roux_block_open(bytes, NULL);
    g_assert_cmpuint(block->n_rows, ==, n_rows);
    g_autoptr(RouxColumnView) view = roux_view_new();
    unsigned encodings = 0;
    for (size_t i = 0, n; i < N_FIELDS; i++) {
        const RouxBlockColumn *columns = roux_block_field(block, names[i], &n);
        for (size_t k = 0; k < n; k++) {
            check_column(block, &columns[k], data + i * n_rows, view);
            n_values[i] -= columns[k].n_values;
            encodings |= roux_column_encodings(block, &columns[k]);
        }
        g_assert_cmpuint(n_values[i], ==, 0);
    }
    return encodings;
}

static void test_round_trips(void)
{
    static const size_t sizes[] = {1, 2, 7, 9, 300, 2047, 2048, 2049, 4500, 9000};
    g_autoptr(GRand) random = g_rand_new_with_seed(g_test_thorough() ? g_random_int() : SEED);
    g_autoptr(RouxDraft) draft = roux_draft_new();
    unsigned encodings = check_random_block(draft, ROUX_BLOCK_ROWS, random);
    for (size_t i = 0; i < N_BLOCKS * (g_test_thorough() ? 200 : 1); i++)
        encodings |= check_random_block(draft, sizes[i % G_N_ELEMENTS(sizes)], random);
    g_assert_cmphex(encodings, ==, (1U << ROUX_N_ENCODINGS) - 1);
}

static void test_portable_path(void)
{
    if (g_test_subprocess()) {
        g_setenv("ROUX_SIMD", "off", true);
        g_assert_false(roux_simd_is_on());
        test_every_width();
        test_round_trips();
        return;
    }
    g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
    g_test_trap_assert_passed();
}

static RouxDatum typical_value(size_t field, int64_t row, GRand *random)
{
    static const int64_t statuses[] = {200, 200, 200, 304, 404, 500, 503};
    int64_t any = g_rand_int(random);
    const RouxDatum values[] = {
        roux_datum_i64(ROUX_DATUM_TIME, (1767225600 + row / 58 + any % 3) * 1000000),
        roux_datum_i64(ROUX_DATUM_TIME, 1767225600000000 + row * 60000000 + any % 1000),
        roux_datum_i64(ROUX_DATUM_INTEGER, statuses[any % 7]),
        roux_datum_f64((double)(any % 60000) / 100),
        roux_datum_i64(ROUX_DATUM_INTEGER, any),
        roux_datum_i64(ROUX_DATUM_BOOLEAN, row > 5000),
        roux_datum_bytes(ROUX_DATUM_TEXT, "same", 4),
    };
    return values[field];
}

static void test_sizes(void)
{
    enum { N_ROWS = 10000, OVERHEAD = 200 };
    static const double bits[] = {3, 11, 3, 16, 32, 0.1, 0};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(RouxDraft) draft = roux_draft_new();
    for (size_t field = 0; field < G_N_ELEMENTS(bits); field++) {
        for (int64_t row = 0; row < N_ROWS; row++) {
            RouxFieldValue value = {roux_draft_field(draft, "x", 1),
                                    typical_value(field, row, random)};
            roux_draft_add(draft, &value, 1);
        }
        g_autoptr(GBytes) bytes = roux_draft_encode(draft, NULL);
        g_assert_cmpfloat((double)g_bytes_get_size(bytes), <=, N_ROWS * bits[field] / 8 + OVERHEAD);
    }
}

static void test_sparse_fields_cost_by_value(void)
{
    g_autoptr(RouxDraft) draft = roux_draft_new();
    for (int64_t row = 0; !roux_draft_is_full(draft); row++) {
        char name[16];
        int length = g_snprintf(name, sizeof name, "f%d", (int)(row % ROUX_MAX_EVENT_FIELDS));
        RouxFieldValue value = {roux_draft_field(draft, name, (size_t)length),
                                roux_datum_i64(ROUX_DATUM_INTEGER, row)};
        roux_draft_add(draft, &value, 1);
    }
    g_assert_cmpuint(roux_draft_rows(draft), ==, ROUX_BLOCK_ROWS);
    g_autoptr(GBytes) bytes = roux_draft_encode(draft, NULL);
    g_assert_cmpuint(g_bytes_get_size(bytes), <, ROUX_BLOCK_ROWS * 6);
}

static void test_long_texts_fill_a_draft(void)
{
    enum { LENGTH = 1024 * 1024 };
    g_autoptr(RouxDraft) draft = roux_draft_new();
    g_autofree char *text = g_strnfill(LENGTH, 'x');
    for (size_t row = 0; !roux_draft_is_full(draft); row++) {
        RouxFieldValue value = {roux_draft_field(draft, "x", 1),
                                roux_datum_bytes(ROUX_DATUM_TEXT, text, LENGTH - row)};
        roux_draft_add(draft, &value, 1);
    }
    g_assert_cmpuint(roux_draft_rows(draft), ==, 65);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/event-block/every-width", test_every_width);
    g_test_add_func("/event-block/round-trips", test_round_trips);
    g_test_add_func("/event-block/portable-path", test_portable_path);
    g_test_add_func("/event-block/sizes", test_sizes);
    g_test_add_func("/event-block/sparse-fields-cost-by-value", test_sparse_fields_cost_by_value);
    g_test_add_func("/event-block/long-texts-fill-a-draft", test_long_texts_fill_a_draft);
    return g_test_run();
}
