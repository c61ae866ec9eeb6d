#include "base/confine.h"

#include <errno.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static bool lower_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = limit.rlim_max = MIN(value, limit.rlim_cur);
    return setrlimit(resource, &limit) == 0;
}

bool roux_confine_resources(RouxAllowance allowance, RouxError **err)
{
    const struct {
        int resource;
        rlim_t value;
    } limits[] = {
/* A sanitizer's shadow memory would count, and takes terabytes. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
        {RLIMIT_DATA, (rlim_t)allowance.heap_mb << 20},
#endif
        {RLIMIT_FSIZE, (rlim_t)allowance.output_mb << 20},
        {RLIMIT_CPU, allowance.cpu_seconds},
        {RLIMIT_CORE, 0},
        {RLIMIT_NOFILE, 0},
        {RLIMIT_NPROC, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (!lower_limit(limits[i].resource, limits[i].value))
            return roux_error_errno(err, "cannot limit the process's resources");
    return true;
}

/* Like the functions of libseccomp, it gives 0 or a negated errno. */
static int add_rules(scmp_filter_ctx filter)
{
    const struct scmp_arg_cmp is_not_code = SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0);
    const struct scmp_arg_cmp is_standard = SCMP_A0(SCMP_CMP_LE, STDERR_FILENO);
    const struct {
        int number;
        const struct scmp_arg_cmp *condition;
    } allowed[] = {
        {SCMP_SYS(brk), NULL},           {SCMP_SYS(mmap), &is_not_code},
        {SCMP_SYS(mmap2), &is_not_code}, {SCMP_SYS(mprotect), &is_not_code},
        {SCMP_SYS(mremap), NULL},        {SCMP_SYS(munmap), NULL},
        {SCMP_SYS(futex), NULL},       /* one-time set-up in libc and GLib */
        {SCMP_SYS(sysinfo), NULL},     /* qsort asks how much memory there is */
        {SCMP_SYS(sigaltstack), NULL}, /* AddressSanitizer asks at each longjmp */
        {SCMP_SYS(clock_gettime), NULL}, {SCMP_SYS(clock_gettime64), NULL},
        {SCMP_SYS(write), &is_standard}, {SCMP_SYS(writev), &is_standard},
        {SCMP_SYS(exit_group), NULL},
    };
    int status = 0;
    for (size_t i = 0; status == 0 && i < G_N_ELEMENTS(allowed); i++)
        status = seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, allowed[i].number,
                                        allowed[i].condition ? 1 : 0, allowed[i].condition);
    return status;
}

bool roux_confine_system_calls(RouxError **err)
{
    /* Refusing rather than killing lets a library try a call that it can do without. */
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int status = filter ? add_rules(filter) : -ENOSYS;
    if (status == 0)
        status = seccomp_load(filter);
    seccomp_release(filter);
    errno = -status;
    return status == 0 || roux_error_errno(err, "cannot filter system calls");
}
