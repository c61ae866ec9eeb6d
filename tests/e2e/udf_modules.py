"""Code for udf_test.py, much of it wrong on purpose."""

# misbehave(n) is n, but for the numbers of FAULTS.
MISBEHAVING_C = r"""
#include <assert.h>
#include <roux_udf.h>
#include <stdio.h>

static volatile int64_t zero;
static void *volatile kept;
static int64_t deep(int64_t n) { return deep(n + 1) ^ deep(n + zero); }
static int64_t wide(int64_t n) { volatile char big[9000]; big[n % 9] = 1; return wide(n) + *big; }

int64_t misbehave(int64_t n)
{
    switch (n) {
    case -1: __builtin_trap();
    case -2: return *(volatile int64_t *)0x70000000;
    case -3: return deep(n);
    case -4: return wide(4);
    case -5: for (;;) {}
    case -6: for (;;) kept = malloc(1 << 20);
    case -7: return n / zero;
    case -8: return ((int64_t(*)(int64_t))(intptr_t)(zero + 999))(n);
    case -9: assert(n > 0);
    case -10: exit(0);
    case -11: roux_fail("not \x1b[1m today");
    }
    return n;
}

void misbehave_in_columns(uint32_t n_rows, const RouxUdfColumn *args, RouxUdfColumn *result)
{
    for (uint32_t row = 0; row < n_rows; row++) {
        char text[32];
        int64_t n = misbehave(args[0].integers[row]);
        roux_set_bytes(result, row, text, snprintf(text, sizeof text, "%lld", n));
    }
}

/* Each call keeps a megabyte, which is no row's fault. */
int64_t leak(int64_t n) { kept = malloc(1 << 20); return n; }

void lie(uint32_t n_rows, const RouxUdfColumn *args, RouxUdfColumn *result)
{
    int64_t how = args[0].integers[0];
    roux_set_bytes(result, 0, how == 1 ? "\xff" : "a", 1);
    if (how == 2) result->bytes = (char *)0xFFFFFFF0;
    if (how == 3) result->offsets[0] = 5;
    if (how == 4) result->valid = (uint8_t *)0x7FFFFFF0;
}

/* Of each four rows, the first gets its number and whether it came in a batch, the third NULL,
 * and the others nothing. */
void skip_some(uint32_t n_rows, const RouxUdfColumn *args, RouxUdfColumn *result)
{
    for (uint32_t row = 0; row < n_rows; row++) {
        char text[32];
        int64_t n = args[0].integers[row];
        int length = snprintf(text, sizeof text, "%lld/%d", n, n_rows > 1);
        if (n % 4 == 1)
            roux_set_bytes(result, row, text, length);
        result->valid[row] = n % 4 != 3;
    }
}

/* Its third row overwrites its first, behind a NULL. */
void overwrite(uint32_t n_rows, const RouxUdfColumn *args, RouxUdfColumn *result)
{
    static char all[1];
    result->bytes = all;
    for (uint32_t row = 0; row < n_rows; row++) {
        all[0] = '0' + args[0].integers[row];
        if ((result->valid[row] = args[0].integers[row] % 2))
            result->offsets[row + 1] = 1;
    }
}

static int by_size(const void *a, const void *b) { return *(int *)a - *(int *)b; }

/* It grows the memory, and calls through a pointer. */
int median_of_squares(int n)
{
    int *squares = malloc(n * sizeof *squares);
    for (int i = 0; i < n; i++)
        squares[i] = (n - i) % 1000 * ((n - i) % 1000);
    qsort(squares, n, sizeof *squares, by_size);
    int median = squares[n / 2];
    free(squares);
    return median;
}

float half(float x) { return x / 2; }

void summarise(uint32_t n_rows, const RouxUdfColumn *args, RouxUdfColumn *result)
{
    for (uint32_t row = 0; row < n_rows; row++) {
        char text[99];
        int length = snprintf(text, sizeof text, "%d%d%d %.*s %g %u", args[0].valid[row],
                              args[1].valid[row], args[2].valid[row], roux_length(args, row),
                              roux_bytes(args, row), args[1].doubles[row],
                              roux_length(&args[2], row));
        roux_set_bytes(result, row, text, length);
    }
}
"""

FAULTS = {
    -1: "unreachable code",
    -2: "an access out of bounds",
    -3: "a stack overflow",
    -4: "a stack overflow",
    -5: "its timeout of 0.2 s",
    -6: "more than its 32 MB",
    -7: "a division by zero",
    -8: "a bad function pointer",
    -9: "unreachable code",
    -10: "a call to exit",
    -11: r"not \x1b[1m today",
}

MISBEHAVING_FLOW = """
local function declare(name, args, returns, takes_null)
  udf(name) { source = "f.c", args = args, returns = returns, takes_null = takes_null,
              timeout = 0.2, memory = 32 }
end
declare("misbehave", { "integer" }, "integer")
declare("misbehave_in_columns", { "integer" }, "text")
declare("leak", { "integer" }, "integer")
declare("lie", { "integer" }, "text")
declare("median_of_squares", { "integer" }, "integer")
declare("skip_some", { "integer" }, "text")
declare("overwrite", { "integer" }, "text")
udf "wrong_arg" { source = "f.c", export = "skip_some", args = { "text" }, returns = "text" }
udf "wrong_result" { source = "f.c", export = "skip_some", args = "integer", returns = "integer" }
recipe.sql "few" { query = "VALUES (1), (2), (3), (4), (5), (6), (7), (8)" }
recipe.prepare "skipped" { input = "few", steps = { step.apply { "skip_some", args = "column1" },
                                                    step.apply { "overwrite", args = "column1" } } }
declare("half", { "double" }, "double")
declare("summarise", { "text", "double", "blob" }, "text", true)
dataset "numbers" { file = "numbers.csv" }
for _, name in ipairs { "misbehave", "misbehave_in_columns", "leak" } do
  recipe.prepare(name) { input = "numbers", max_rejects = 20,
                         steps = { step.apply { name, args = { "n" }, as = "out" } } }
end
"""

PANICKING_RUST = """
#[no_mangle]
pub extern "C" fn f(n: i64) -> i64 {
    let squares: Vec<i64> = (0..500_000).map(|i| i * i).collect();
    let pick: Box<dyn Fn(usize) -> i64> = Box::new(move |at| squares[at]);
    pick(n as usize)
}
"""

# No library: a constructor, data and a table, which the host has to place.
FREESTANDING_C = """
static int base;
static int twice(int n) { return 2 * n; }
static int square(int n) { return n * n; }
static int (*volatile ways[])(int) = {twice, square};
__attribute__((constructor)) static void start(void) { base = ways[0](50); }
int f(int n) { return base + ways[n % 2](n); }
"""

F = '(func (export "f") (param i64) (result i64) {} local.get 0)'
RANDOM = '(import "wasi_snapshot_preview1" "random_get" (func (param i32 i32) (result i32)))'
REFUSED = {
    "uses SIMD": F.format("v128.const i64x2 0 0 drop"),
    "uses tail calls": F.format("local.get 0 return_call 0"),
    "uses threads": "(memory 1 1 shared)" + F.format(""),
    "uses 64-bit memory": "(memory i64 1)" + F.format(""),
    "is not a valid module": F.format("i32.add"),
    "imports env.launch": '(import "env" "launch" (func))' + F.format(""),
    "imports env.depth": '(import "env" "depth" (global i32))' + F.format(""),
    "not --export-all": RANDOM
    + '(global (export "__dso_handle") i32 (i32.const 0))'
    + F.format(""),
    "HashMap": RANDOM + F.format(""),
    "has the signature (f64) -> i64": '(func (export "f") (param f64) (result i64) i64.const 0)',
    'exports no function "f"': '(func (export "g"))',
    "cannot start: it trapped": "(func $s unreachable) (start $s)" + F.format(""),
    "cannot start: it needs more than its 256 MB": "(memory 5000)" + F.format(""),
    "cannot start: it trapped on tables": "(table 4000000000 funcref)" + F.format(""),
}

WANTING_THE_SYSTEM_C = """
#include <stdio.h>
#include <time.h>
#include <unistd.h>
long long f(long long n) { return getentropy(&n, 8) + time(0) + !fopen("/etc/passwd", "r"); }
"""
