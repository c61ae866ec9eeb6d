/* Regular expressions for the texts that Roux reads as values, in a syntax that databases share. */
#ifndef ROUX_COMMON_PATTERNS_H
#define ROUX_COMMON_PATTERNS_H

#define ROUX_NUMERAL_PATTERN "[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]{1,4})?"

/* A numeral with no underscore, or with one before each group of three digits. */
#define ROUX_GROUPED_PATTERN "[^_]*|[+-]?[1-9][0-9]{0,2}(_[0-9]{3})+([.][0-9]*)?"

/* It lets any month have 31 days. */
#define ROUX_ISO_DATE_PATTERN "(?!0000)[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
/* What may follow a date, without a zone. */
#define ROUX_ISO_TIME_PATTERN "[ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6})?)?"

#endif
