/* A demanding host for libroux: it loads the library by dlopen, has a locale, and handles signals
 * of its own. It builds the flow in the current folder, and fails if any of that was disturbed.
 *
 *   guest_host LIBRARY */
#include <dlfcn.h>
#include <locale.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <roux/roux.h>

#define LOOK_UP(library, function) ((__typeof__(&(function)))dlsym(library, #function))

static sigjmp_buf escape;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "expected that %s\n", what);
    exit(EXIT_FAILURE);
}

static void on_signal(int number)
{
    siglongjmp(escape, number);
}

/* Prints the first line of each recipe's error. */
static void build(void *library)
{
    RouxError *error = NULL;
    RouxFlow *flow = LOOK_UP(library, roux_flow_open)(".", NULL, &error);
    require(flow, error ? error->message : "the flow opens");
    RouxBuildOptions options = {.struct_size = sizeof options, .force = true};
    RouxReport *report = LOOK_UP(library, roux_flow_build)(flow, &options, NULL);
    require(report, "the build starts");
    const RouxOutcome *outcome;
    for (size_t i = 0; (outcome = LOOK_UP(library, roux_report_outcome)(report, i)); i++) {
        const RouxError *failure = LOOK_UP(library, roux_outcome_error)(outcome);
        char *text = failure ? LOOK_UP(library, roux_error_format)(failure) : NULL;
        if (text)
            printf("%.*s\n", (int)strcspn(text, "\n"), text);
        free(text);
    }
    LOOK_UP(library, roux_report_free)(report);
    LOOK_UP(library, roux_flow_close)(flow);
}

static void check_own_signals(void)
{
    volatile char *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!sigsetjmp(escape, true)) {
        *page = 1;
        require(false, "the host's fault reaches its handler");
    }
    if (!sigsetjmp(escape, true)) {
        raise(SIGVTALRM);
        require(false, "the host's SIGVTALRM reaches its handler");
    }
}

static void read_other_handlers(void (*handlers[NSIG])(int))
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        if (number != SIGSEGV && number != SIGVTALRM)
            sigaction(number, NULL, &action);
        handlers[number] = action.sa_handler;
    }
}

static void check_locale(void)
{
    char text[8];
    snprintf(text, sizeof text, "%.1f", 1.5);
    require(strcmp(text, "1,5") == 0, "the host's locale has a decimal comma");
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    check_locale();
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_signal}, NULL);
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = on_signal}, NULL);
    void (*before[NSIG])(int) = {0}, (*after[NSIG])(int) = {0};
    read_other_handlers(before);

    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    require(library, "the library loads");
    build(library);
    check_own_signals();
    build(library); /* in which Roux's handlers must still be there */
    dlclose(library);
    check_own_signals();

    read_other_handlers(after);
    require(memcmp(before, after, sizeof before) == 0, "no other signal has a new handler");
    check_locale();
    return EXIT_SUCCESS;
}
