#include "base/plain_locale.h"

RouxPlainLocale roux_plain_locale_enter(void)
{
    locale_t plain = newlocale(LC_ALL_MASK & ~LC_CTYPE_MASK, "C", duplocale(LC_GLOBAL_LOCALE));
    return (RouxPlainLocale){plain, uselocale(plain)};
}

void roux_plain_locale_leave(RouxPlainLocale *locale)
{
    uselocale(locale->earlier);
    if (locale->plain)
        freelocale(locale->plain);
}
