#include "udf/describe.h"
#include "udf/wasm/glue.h"
#include "udf/wasm/imports.h"
#include "udf/wasm/rename.h"

/* (import "env" "memory" (memory 1)) (import "env" "abort" (func))
 * (func (export "twice") (param i64) (result i64) local.get 0 local.get 0 i64.add) */
static const char SAMPLE[] = "\0asm\1\0\0\0"
                             "\1\11\2\x60\0\0\x60\1\x7E\1\x7E"
                             "\2\33\2\3env\6memory\2\0\1\3env\5abort\0\0"
                             "\3\2\1\1"
                             "\7\11\1\5twice\0\1"
                             "\12\11\1\7\0\x20\0\x20\0\x7C\13";
enum { SAMPLE_BYTES = sizeof SAMPLE - 1, FUNCTIONS_AT = 48 };

/* From a copy, so that ASan sees a read past the end. */
static RouxWasmModule *decode(const void *bytes, size_t length, RouxError **err)
{
    g_autoptr(GBytes) copy = g_bytes_new(bytes, length);
    return roux_wasm_module_decode("m.wasm", copy, err);
}

static void test_renaming_leaves_no_name(void)
{
    g_autoptr(RouxWasmModule) module = decode(SAMPLE, SAMPLE_BYTES, NULL);
    g_assert_cmpstr(roux_wasm_find_export(module, "twice")->signature->params, ==, "I");
    g_autoptr(GByteArray) bytes = roux_wasm_rename(module);
    g_autoptr(RouxWasmModule) renamed = decode(bytes->data, bytes->len, NULL);
    g_assert_nonnull(roux_wasm_find_export(renamed, "e0"));
    g_assert_true(renamed->has_memory);
    g_assert_cmpuint(renamed->imports->len, ==, 1);
    g_assert_cmpstr(g_array_index(renamed->imports, RouxWasmImport, 0).shown, ==, "i1");
}

/* Before its functions are listed, a module that ends with a section is whole. */
static void test_every_cut_is_noticed(void)
{
    for (size_t length = 0; length < SAMPLE_BYTES; length++) {
        g_autoptr(RouxError) error = NULL;
        g_autoptr(RouxWasmModule) module = decode(SAMPLE, length, &error);
        if (module)
            g_assert_true(length <= FUNCTIONS_AT && module->exports->len == 0);
        else
            g_assert_nonnull(strstr(error->message, "is truncated"));
    }
}

static void test_damage_is_refused_or_harmless(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    size_t n_accepted = 0;
    for (int round = 0; round < 20000; round++) {
        uint8_t bytes[SAMPLE_BYTES];
        memcpy(bytes, SAMPLE, sizeof bytes);
        for (int n = g_rand_int_range(random, 1, 4); n; n--)
            bytes[g_rand_int_range(random, 8, sizeof bytes)] =
                g_rand_int_range(random, 0, g_rand_boolean(random) ? 256 : 8);
        g_autoptr(RouxError) error = NULL;
        g_autoptr(RouxWasmModule) module = decode(bytes, sizeof bytes, &error);
        g_assert_true(!module != !error);
        if (!module)
            continue;
        n_accepted++;
        g_autoptr(json_t) description = roux_wasm_describe(module);
        g_assert_cmpuint(json_array_size(json_object_get(description, "exports")), ==,
                         module->exports->len);
        g_byte_array_unref(roux_wasm_rename(module));
        g_autofree char *glue =
            roux_wasm_check_imports(module, NULL) ? roux_wasm_glue(module) : g_strdup("");
        g_assert_true(g_str_is_ascii(glue));
    }
    g_assert_cmpuint(n_accepted, >, 100);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/wasm_module/renaming_leaves_no_name", test_renaming_leaves_no_name);
    g_test_add_func("/wasm_module/every_cut_is_noticed", test_every_cut_is_noticed);
    g_test_add_func("/wasm_module/damage_is_refused_or_harmless",
                    test_damage_is_refused_or_harmless);
    return g_test_run();
}
