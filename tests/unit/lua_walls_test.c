/* What stands behind the Lua sandbox: the child's confinement, and the parent's distrust of it. */
#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/confine.h"
#include "base/process.h"
#include "base/reader.h"
#include "base/value.h"
#include "notebook/lua_message.h"
#include "notebook/lua_reply.h"
#include "tests/support/rows.h"

/* Confinement is for good, so each check has a process of its own. */
static void assert_in_child(bool (*check)(const char *path))
{
    g_autofree char *path = g_build_filename(scratch_dir(), "file", NULL);
    g_assert_true(g_file_set_contents(path, "text", -1, NULL));
    pid_t pid = fork();
    if (pid == 0)
        _exit(!check(path));
    int status;
    g_assert_cmpint(waitpid(pid, &status, 0), ==, pid);
    g_assert_cmpint(status, ==, 0);
}

static bool denied(long result)
{
    return result == -1 && errno == EPERM;
}

static bool system_calls_are_refused(const char *path)
{
    int earlier = open(path, O_RDWR), ends[2];
    char byte;
    return earlier >= 0 && roux_confine_system_calls(NULL) && denied(open(path, O_RDONLY)) &&
           denied(unlink(path)) && denied(read(earlier, &byte, 1)) &&
           denied(write(earlier, "x", 1)) && denied(socket(AF_INET, SOCK_STREAM, 0)) &&
           denied(socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) && denied(kill(0, 0)) &&
           denied(fork()) && denied(execl(path, path, NULL)) &&
           denied((long)mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) &&
           write(STDERR_FILENO, "", 0) == 0 && g_try_malloc(1 << 24);
}

/* As a container's own filter would. */
static bool take_seccomp_away(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    return seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(seccomp), 0) == 0 &&
           seccomp_rule_add(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(prctl), 0) == 0 &&
           seccomp_load(filter) == 0;
}

static bool limits_hold_without_seccomp(const char *path)
{
    RouxAllowance allowance = {.heap_mb = 64, .output_mb = 1, .cpu_seconds = 60};
    struct rlimit heap, core;
    bool holds = take_seccomp_away() && roux_confine_resources(allowance, NULL) &&
                 !roux_confine_system_calls(NULL) && open(path, O_RDONLY) < 0 && errno == EMFILE &&
                 socket(AF_INET, SOCK_STREAM, 0) < 0 && getrlimit(RLIMIT_DATA, &heap) == 0 &&
                 getrlimit(RLIMIT_CORE, &core) == 0 && core.rlim_max == 0;
#ifndef __SANITIZE_ADDRESS__
    holds = holds && !g_try_malloc(128 << 20);
#endif
    return holds;
}

static void test_confinement(void)
{
    assert_in_child(system_calls_are_refused);
    assert_in_child(limits_hold_without_seccomp);
}

/* Closes the file. */
static RouxResult *read_reply(int fd, RouxError **err)
{
    RouxCell cell = {.source = {"return 1\n", "n.md", 5}};
    RouxResult *result = roux_lua_reply_read(&(RouxLuaCall){.cell = &cell}, fd, err);
    close(fd);
    return result;
}

static int reply_take(json_t *head, const RouxBatch *rows)
{
    int fd = roux_memory_file_open("", NULL);
    g_assert_true(roux_message_send_take(fd, head, rows, NULL));
    return fd;
}

static void assert_unreadable(int fd)
{
    RouxError *error = NULL;
    g_assert_null(read_reply(fd, &error));
    assert_error(&error, ROUX_ERROR_IO, "an answer that Roux cannot read");
}

/* Whatever is accepted can be printed, and holds only what its types allow. */
static bool is_accepted(int fd)
{
    g_autoptr(RouxError) error = NULL;
    g_autoptr(RouxResult) result = read_reply(fd, &error);
    g_assert_true(!result != !error);
    if (!result)
        return false;
    g_autofree char *text = rows_to_text_take(roux_reader_of_batch(&result->rows->batch), NULL);
    g_assert_true(g_utf8_validate(text, -1, NULL));
    return true;
}

static void test_damaged_rows(void)
{
    g_autoptr(RouxBuilder) rows = roux_reader_head_take(
        rows_from_text("a:text|b:decimal(5,2)|c:date|d:timestamp|e:boolean\n"
                       "é|-1.50|2026-01-31|2026-01-31 08:00:00|true\nNULL|2.00|NULL|NULL|false\n"),
        SIZE_MAX, NULL);
    int whole = reply_take(json_object(), &rows->batch);
    off_t length = lseek(whole, 0, SEEK_END);
    g_assert_true(is_accepted(whole));
    static const unsigned char damages[] = {0, 1, 8, 0x7f, 0x80, 0xff};
    for (off_t at = 0; at < length; at++) {
        for (size_t i = 0; i < sizeof damages; i++) {
            int fd = reply_take(json_object(), &rows->batch);
            g_assert_cmpint(pwrite(fd, &damages[i], 1, at), ==, 1);
            is_accepted(fd);
        }
        int cut = reply_take(json_object(), &rows->batch);
        g_assert_cmpint(ftruncate(cut, at), ==, 0);
        assert_unreadable(cut);
    }
}

static void test_values_unlike_their_types(void)
{
    const RouxType money = {ROUX_DECIMAL, 5, 2};
    const RouxValue values[] = {
        roux_value_i64(ROUX_BOOLEAN, 2),           roux_value_i64(ROUX_DATE, INT32_MAX),
        roux_value_i64(ROUX_TIMESTAMP, INT64_MIN), roux_value_text("\xff", 1),
        {.type = money, .text = {"1.5", 3}},       {.type = money, .text = {"-.50", 4}},
        {.type = money, .text = {"1);.50", 6}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        RouxField field = {.name = "a", .type = values[i].type};
        g_autoptr(RouxBuilder) rows = roux_builder_new(&(RouxSchema){1, &field});
        roux_append_value(rows->columns, &values[i]);
        assert_unreadable(reply_take(json_object(), roux_builder_finish(rows, NULL)));
    }
}

static void test_false_claims(void)
{
    assert_unreadable(reply_take(json_pack("{si}", "error", 1), NULL));
    int flood = roux_memory_file_open("", NULL);
    for (int i = 0; i < 5000; i++)
        roux_message_send_take(flood, json_pack("{ss}", "printed", "x"), NULL, NULL);
    roux_message_send_take(flood, json_pack("{si}", "value", 1), NULL, NULL);
    assert_unreadable(flood);

    g_autoptr(RouxError) error = NULL;
    json_t *claim = json_pack("{ss si si}", "error", "%s", "code", ROUX_ERROR_RESTART, "line", 99);
    g_assert_null(read_reply(reply_take(claim, NULL), &error));
    g_assert_cmpint(error->code, ==, ROUX_ERROR_SCRIPT);
    g_assert_cmpstr(error->message, ==, "%s");
    g_assert_null(error->file);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lua_walls/confinement", test_confinement);
    g_test_add_func("/lua_walls/damaged_rows", test_damaged_rows);
    g_test_add_func("/lua_walls/values_unlike_their_types", test_values_unlike_their_types);
    g_test_add_func("/lua_walls/false_claims", test_false_claims);
    return g_test_run();
}
