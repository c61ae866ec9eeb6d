/* Lua and printf write numbers, and Lua orders texts, by the locale. A program that embeds Roux may
 * have set any, so each thread that runs a user's code sets that aside while it does. */
#ifndef ROUX_BASE_PLAIN_LOCALE_H
#define ROUX_BASE_PLAIN_LOCALE_H

#include <locale.h>

#include "base/base.h"

typedef struct {
    locale_t plain, earlier;
} RouxPlainLocale;

RouxPlainLocale roux_plain_locale_enter(void);
void roux_plain_locale_leave(RouxPlainLocale *locale);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxPlainLocale, roux_plain_locale_leave)

/* Until the end of the block, this thread has the C locale in all but its character set. */
#define ROUX_USE_PLAIN_LOCALE()                                                                    \
    G_GNUC_UNUSED g_auto(RouxPlainLocale) plain_locale = roux_plain_locale_enter()

#endif
