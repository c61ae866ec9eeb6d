#include "schedule/log.h"

void roux_log_error(const RouxSchedulerSettings *settings, const char *name, const RouxError *error)
{
    g_autofree char *text = roux_error_format(error);
    settings->log(settings->data, name, true, text);
}

void roux_log_if_new(const RouxSchedulerSettings *settings, const char *name,
                     const RouxError *error, char **last)
{
    char *text = error ? roux_error_format(error) : NULL;
    if (text && g_strcmp0(text, *last) != 0)
        settings->log(settings->data, name, true, text);
    g_free(*last);
    *last = text;
}
