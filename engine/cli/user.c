#include <unistd.h>

#include "cli/cli.h"
#include "cli/terminal.h"
#include "flow/role.h"
#include "server/users.h"

enum { LIST, ADD, REMOVE, ROLE, PASSWORD, TOKEN };
static const char *const actions[] = {"list", "add", "remove", "role", "password", "token", NULL};

typedef struct {
    int action;
    const char *name;
    char *role, *password, *token; /* each is set if it is not NULL */
} Change;

static bool apply(json_t *users, void *data, RouxError **err)
{
    const Change *change = data;
    json_t *user = json_object_get(users, change->name);
    if (user && change->action == ADD) {
        roux_error_set(err, ROUX_ERROR_USAGE, "there is a user \"%s\" already", change->name);
        return roux_error_hint(err,
                               "Change them with \"roux user role\", \"password\" or \"token\".");
    }
    if (!user && change->action != ADD) {
        roux_error_set(err, ROUX_ERROR_USAGE, "there is no user \"%s\"", change->name);
        return roux_error_hint(err, "See \"roux user list\".");
    }
    if (change->action == REMOVE)
        return json_object_del(users, change->name) == 0;
    if (!user)
        json_object_set_new(users, change->name, user = json_object());
    if (change->role)
        json_object_set_new(user, "role", json_string(change->role));
    if (change->token)
        roux_user_set_token(user, change->token);
    return !change->password || roux_user_set_password(user, change->password, err);
}

static bool list(const char *state_dir, RouxError **err)
{
    g_autoptr(json_t) users = roux_users_read(state_dir, err);
    if (!users)
        return false;
    g_autoptr(RouxBuilder) listing =
        roux_listing_new((const char *[]){"user", "role", "signs in with", NULL});
    const char *name;
    const json_t *user;
    json_object_foreach (users, name, user)
        roux_listing_add(
            listing,
            (const char *[]){name, roux_options_text(user, "role", NULL),
                             json_object_get(user, "password") ? "password or token" : "token"});
    roux_listing_print(listing);
    return true;
}

static char *read_line(void)
{
    char *line = NULL;
    if (getline(&line, &(size_t){0}, stdin) < 0) {
        free(line);
        return g_strdup("");
    }
    line[strcspn(line, "\r\n")] = '\0';
    return line;
}

/* A new user may do without one. */
static bool get_password(Change *change, bool from_stdin, RouxError **err)
{
    if (from_stdin) {
        change->password = read_line();
        return true;
    }
    if (!isatty(STDIN_FILENO))
        return change->action == ADD ||
               roux_error_set(err, ROUX_ERROR_USAGE, "without a terminal, give --password-stdin");
    change->password =
        g_strdup(getpass(change->action == ADD ? "Password (or none): " : "Password: "));
    if (change->action == ADD && g_strcmp0(change->password, "") == 0) {
        g_clear_pointer(&change->password, g_free);
        return true;
    }
    return (change->password && g_strcmp0(change->password, getpass("Again: ")) == 0) ||
           roux_error_set(err, ROUX_ERROR_USAGE, "the passwords differ");
}

static bool check_usage(const Change *change, bool from_stdin, RouxError **err)
{
    int action = change->action;
    const char *fault = NULL;
    if ((action != LIST) != (change->name != NULL))
        fault = change->name ? "no name" : "a user's name";
    else if ((action == ADD || action == ROLE) != (change->role != NULL))
        fault = change->role ? "no --role" : "--role ROLE";
    else if (from_stdin && action != ADD && action != PASSWORD)
        fault = "no password";
    if (!fault)
        return action == LIST || roux_user_check_name(change->name, err);
    roux_error_set(err, ROUX_ERROR_USAGE, "\"roux user %s\" takes %s", actions[action], fault);
    return roux_error_hint(err, "See \"roux user --help\".");
}

static bool act(RouxCli *cli, Change *change, bool from_stdin)
{
    RouxError **err = &cli->error;
    g_autoptr(RouxFlow) flow = roux_cli_load_flow(cli);
    if (!flow || (change->role && !roux_flow_role(flow, change->role, err)))
        return false;
    if (change->action == LIST)
        return list(flow->state_dir, err);
    if (change->action == ADD || change->action == TOKEN)
        change->token = roux_secret_new();
    if (((change->action == ADD || change->action == PASSWORD) &&
         !get_password(change, from_stdin, err)) ||
        !roux_users_update(flow->state_dir, apply, change, err))
        return false;
    if (change->token) {
        roux_monitor_notice(&cli->monitor, "this is the token of \"%s\"; it is not shown again",
                            change->name);
        puts(change->token);
    }
    return true;
}

static int run(RouxCli *cli)
{
    Change change = {0};
    gboolean from_stdin = false;
    const GOptionEntry flags[] = {
        ROUX_FLAG("role", FILENAME, &change.role, "One that flow.lua declares", "ROLE"),
        ROUX_FLAG("password-stdin", NONE, &from_stdin, "Read the password from standard input",
                  NULL),
        {0},
    };
    bool is_done = roux_cli_parse(cli, flags) &&
                   roux_cli_choose(cli, "the action", cli->arguments[0], actions, &change.action);
    change.name = is_done && cli->arguments[0] ? cli->arguments[1] : NULL;
    is_done =
        is_done && check_usage(&change, from_stdin, &cli->error) && act(cli, &change, from_stdin);
    g_free(change.role);
    g_free(change.password);
    g_free(change.token);
    return is_done ? ROUX_EXIT_DONE : roux_cli_failure(cli);
}

const RouxCommand roux_user_command = {
    .name = "user",
    .usage = "list | add|remove|role|password|token NAME",
    .summary = "Say who may sign in to \"roux serve\"",
    .details =
        "\"add\" asks for a password and prints a token; \"token\" replaces that. A running\n"
        "server follows at once.\n\n"
        "Examples:\n"
        "  roux user add ann --role analyst\n"
        "  roux user role ann --role engineer\n"
        "  roux user password ann\n"
        "  roux user remove ann",
    .max_arguments = 2,
    .run = run,
};
