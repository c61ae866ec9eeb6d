/* The typing rules, a column at a time. */
#include "support/folder.h"

/* One column named v, with a value on each line. */
#define IS(type, values, rows)                                                                     \
    {                                                                                              \
        "v\n" values "\n", "v:" type "\n" rows "\n", NULL, NULL                                    \
    }
#define STAYS_TEXT(values, said)                                                                   \
    {                                                                                              \
        "v\n" values "\n", "v:text\n" values "\n", said, NULL                                      \
    }

static void test_empty_values(void)
{
    ASSERT_READS(
        "t.csv", {"id,memo\n1,\n2,\"\"\n", "id:integer|memo:text\n1|NULL\n2|\n", NULL, NULL},
        {"id,n\n1,\"\"\n2,5\n3,\n", "id:integer|n:integer\n1|NULL\n2|5\n3|NULL\n", NULL, NULL},
        {"id,n\n", "id:text|n:text\n", NULL, NULL}, IS("text", "a\n\"\"\nb", "a\n\nb"));
}

static void test_trimming(void)
{
    ASSERT_READS("t.csv",
                 {" a ,\" b\u00a0\"\n x\t,\" y \"\n", "a:text|b:text\nx| y \n", NULL, NULL},
                 {"a, b\n 1, \"y, z\" \n", "a:integer|b:text\n1|y, z\n", NULL, NULL},
                 {" a,b\n 1,2\n", " a:text|b:integer\n 1|2\n", NULL, "{'trim':false}"},
                 IS("integer", "\" 12\"\n13\u00a0", "12\n13"));
}

static void test_plain_numbers(void)
{
    ASSERT_READS(
        "t.csv", IS("double", "19.99\n-.31\n5E-3\n+2\n7.", "19.99\n-0.31\n0.005\n2.0\n7.0"),
        IS("double", "0.30000000000000004\n0.10000000000000000000", "0.30000000000000004\n0.1"),
        IS("double", "1.234\n2.500", "1.234\n2.5"), IS("integer", "0\n1", "0\n1"),
        IS("integer", "9223372036854775807\n-9223372036854775808",
           "9223372036854775807\n-9223372036854775808"),
        IS("integer", "\u22125\n+3", "-5\n3"),
        IS("boolean", "true\nFALSE\nTrue", "true\nfalse\ntrue"));
}

static void test_no_value_is_changed(void)
{
    ASSERT_READS("t.csv", STAYS_TEXT("0042\n0700", NULL), STAYS_TEXT("12\n007\n13", NULL),
                 STAYS_TEXT("01.5\n2.5", NULL), STAYS_TEXT("1_000\n2_000", NULL),
                 STAYS_TEXT("0x1F\n0x20", NULL), STAYS_TEXT("+14155550100\n+14155550101", NULL),
                 STAYS_TEXT("192.168.100.200\n10.100.200.123", NULL),
                 STAYS_TEXT("1234-5-6\n4711-1-2", NULL), STAYS_TEXT("true\nfalse\n1", NULL),
                 STAYS_TEXT("70000000000000000001\n70000000000000000002",
                            "line 2\ndoes not fit an integer\ntypes"),
                 STAYS_TEXT("1.5\n0.12345678901234567891", "line 3\nwould change as a double"),
                 STAYS_TEXT("1.5\n9007199254740993", "line 3\n9007199254740993"),
                 STAYS_TEXT("1.5\n1e400", "1e400"), STAYS_TEXT("1.5\n1e-400", "1e-400"),
                 STAYS_TEXT("2024-01-31 08:00:00.123456789", NULL));
}

static void test_markers(void)
{
    ASSERT_READS("t.csv",
                 {"iso,land\nNA,Namibia\nNO,Norway\n",
                  "iso:text|land:text\nNA|Namibia\nNO|Norway\n", NULL, NULL},
                 {"v\n1\nNA\nN/A\n#N/A\nnull\nNaN\n-\n",
                  "v:integer\n1\nNULL\nNULL\nNULL\nNULL\nNULL\nNULL\n",
                  "t.csv, line 3: \"NA\" in column \"v\" is read as NULL\nnull_values", NULL},
                 {"v\n1.5\nNaN\n", "v:double\n1.5\nNULL\n", "NaN", NULL},
                 {"v\n2024-01-31\nn/a\n", "v:date\n2024-01-31\nNULL\n", "n/a", NULL},
                 {"v\n1\nNA\n", "v:integer\n1\nNULL\n", NULL, "{'null_values':'NA'}"},
                 {"v\nx\n?\n\"\"\n", "v:text\nx\nNULL\nNULL\n", NULL, "{'null_values':['?','']}"},
                 {"a,b,c,d,e,f,g\n1,1,1,1,1,1,1\n-,-,-,-,-,-,-\n",
                  "a:integer|b:integer|c:integer|d:integer|e:integer|f:integer|g:integer\n1|1|1|1|"
                  "1|1|1\nNULL|NULL|NULL|NULL|NULL|NULL|NULL\n",
                  "in 2 more columns", NULL},
                 STAYS_TEXT("NA\n-", NULL), STAYS_TEXT("true\nNA", NULL),
                 STAYS_TEXT("007\nNA", NULL));
}

static void test_number_spellings(void)
{
    ASSERT_READS(
        "t.csv", IS("double", "\"1,234.5\"\n12", "1234.5\n12.0"),
        IS("integer", "\"1,234\"\n\"2,500\"", "1234\n2500"),
        IS("double", "\"12,5\"\n\"1,234\"", "12.5\n1.234"),
        IS("double", "\"1.234,5\"\n1.000", "1234.5\n1000.0"),
        IS("double", "\"1 234,5\"\n\"2\u00a0000\"\n\"3\u202f000\"", "1234.5\n2000.0\n3000.0"),
        IS("double", "1'234.5", "1234.5"), IS("integer", "1.234.567\n1.234", "1234567\n1234"),
        IS("double", "\"0,123\"", "0.123"),
        {"k;v\na;1.5\nb;2,5\n", "k:text|v:text\na|1.5\nb|2,5\n", "line 3\n2,5\ndecimal", NULL},
        {"k;v\na;12,34,56\n", "k:text|v:text\na|12,34,56\n", NULL, NULL});
}

static void test_numbers_with_two_readings(void)
{
    ASSERT_READS(
        "t.csv",
        {"k;v\na;1,234\n", "k:text|v:text\na|1,234\n", "line 2\n1,234\ntwo ways\ndecimal", NULL},
        {"k\tv\na\t1,234\n", "k:text|v:text\na|1,234\n", "two ways", NULL},
        {"k,v\n\"2,5\",1.234\n", "k:double|v:double\n2.5|1.234\n", "two ways\ndecimal", NULL},
        {"k;v\na;1.234\n", "k:text|v:text\na|1.234\n", "two ways", NULL},
        {"k;v\n2.5;1.234\n", "k:double|v:double\n2.5|1.234\n", NULL, NULL},
        {"k\tv\na\t1.234\n", "k:text|v:double\na|1.234\n", NULL, NULL},
        {"k\tv\n2,5\t1.234\n", "k:double|v:text\n2.5|1.234\n", "two ways", NULL},
        {"k;v\n1,234;1.234\n", "k:double|v:integer\n1.234|1234\n", NULL, "{'decimal':','}"},
        {"k;v\n1,234;1.234\n", "k:integer|v:double\n1234|1.234\n", NULL, "{'decimal':'.'}"},
        {"k;v\n1,234;1.234\n", "k:double|v:integer\n1.234|1234\n", NULL, "{'thousands':'.'}"},
        {"k;v\n1,234;1.234\n", "k:text|v:double\n1,234|1.234\n", NULL, "{'thousands':''}"},
        {"k;v\n1 234,5;1 000\n", "k:double|v:integer\n1234.5|1000\n", NULL, "{'thousands':' '}"},
        {"v\n1_000\n", "v:integer\n1000\n", NULL, "{'thousands':'_'}"});
}

static void test_dates(void)
{
    ASSERT_READS(
        "t.csv", IS("date", "2024-01-31\n2024-2-3", "2024-01-31\n2024-02-03"),
        IS("date", "31/01/2024\n01/02/2024", "2024-01-31\n2024-02-01"),
        IS("date", "1/31/2024\n2/1/2024", "2024-01-31\n2024-02-01"),
        IS("date", "04.07.2021", "2021-07-04"),
        IS("date", "31 Jan 2024\n1 february 2024\n2 Sept 2024",
           "2024-01-31\n2024-02-01\n2024-09-02"),
        IS("date", "\"Jan 31, 2024\"", "2024-01-31"), IS("date", "2024/01/31", "2024-01-31"),
        IS("date", "31JAN2024\n01FEB2024", "2024-01-31\n2024-02-01"),
        IS("date", "31/Jan/2024", "2024-01-31"),
        IS("date", "\"Wednesday, January 31, 2024\"", "2024-01-31"),
        IS("timestamptz", "\"Wed, 31 Jan 2024 08:00:00 GMT\"", "2024-01-31 08:00:00+00:00"),
        IS("date", "01/01/2024\n02/02/2024", "2024-01-01\n2024-02-02"),
        IS("date", "04/07/2021\n09/07/2021\n25/07/2021", "2021-07-04\n2021-07-09\n2021-07-25"),
        STAYS_TEXT("04/07/2021\n09/07/2021", "line 2\n04/07/2021\ndate_format"),
        STAYS_TEXT("31/01/2024\n1/31/2024", "line 3\ndate_format"),
        STAYS_TEXT("2024-01-31\n2024-02-30", "line 3\n2024-02-30\nnot a date"),
        STAYS_TEXT("31/01/24\n01/02/24", "no century\ndate_format"));
}

static void test_times(void)
{
    ASSERT_READS("t.csv",
                 IS("timestamp", "2024-01-31T08:00:00.5\n2024-02-01",
                    "2024-01-31 08:00:00.500000\n2024-02-01 00:00:00"),
                 IS("timestamp", "1/31/2024 8:05 PM\n2/1/2024 12:00:01 AM",
                    "2024-01-31 20:05:00\n2024-02-01 00:00:01"),
                 IS("timestamp", "31.01.2024 23:59", "2024-01-31 23:59:00"),
                 IS("timestamptz", "2024-01-31T08:00:00+01:00\n2024-01-31 08:00:00 UTC",
                    "2024-01-31 07:00:00+00:00\n2024-01-31 08:00:00+00:00"),
                 STAYS_TEXT("2024-01-31T08:00:00Z\n2024-01-31T08:00:00", "line 3\nno time zone"));
}

static void test_date_format(void)
{
    ASSERT_READS(
        "t.csv", {"v\n04/07/2021\n", "v:date\n2021-04-07\n", NULL, "{'date_format':'%m/%d/%Y'}"},
        {"v\n04/07/2021 8:00\n", "v:timestamp\n2021-07-04 08:00:00\n", NULL,
         "{'date_format':'%d/%m/%Y'}"},
        {"p,n,d\n200507,40,2024-01-31\n", "p:date|n:integer|d:date\n2005-07-01|40|2024-01-31\n",
         NULL, "{'date_format':'%Y%m'}"},
        {"v\n01022024\n", "v:date\n2024-02-01\n", NULL, "{'date_format':'%d%m%Y'}"},
        /* One slip must not turn the whole column round. */
        {"v\n04/07/2021\n01/13/2021\n", "v:text\n04/07/2021\n01/13/2021\n", "line 3",
         "{'date_format':'%d/%m/%Y'}"});
}

static void test_strays(void)
{
    ASSERT_READS("t.csv",
                 STAYS_TEXT("1\n2\nabout 3\n4",
                            "t.csv, line 4: column \"v\" is text because \"about 3\"\nnull_values"),
                 STAYS_TEXT("1.5\n***\n***\n***", "***"),
                 STAYS_TEXT("$1.50\n-$2\n3 €\n4%", "line 2\nhas a unit"),
                 STAYS_TEXT("$\n%\n-$\n$x", NULL), STAYS_TEXT("1.5\n(2.5)", "(2.5)"),
                 STAYS_TEXT("1.5\nInfinity", "Infinity"),
                 STAYS_TEXT("A320\n747\nDC-9\nMD-11", NULL));
}

static void test_numbers_in_disguise(void)
{
    ASSERT_READS(
        "t.csv", STAYS_TEXT("1.5-\n2\n3-\n4-", "line 2\n1.5-\nminus after it"),
        STAYS_TEXT("(1.5)\n(2)", "brackets"), STAYS_TEXT("$1\n$-\n$(2)\n($3)", "has a unit"),
        STAYS_TEXT("()\n(-)\n--\n((1))", NULL),
        {"v\n12E4\n310\n", "v:double\n120000.0\n310.0\n", "line 2\n12E4\nif it is a code", NULL},
        IS("double", "1E+05\n1e3\n1.0E5", "100000.0\n1000.0\n100000.0"),
        {"d\tv\n31.01.2024\t1.200\n", "d:date|v:text\n2024-01-31|1.200\n", "two ways", NULL},
        {"d\tv\n31.01.2024\t1.25\n", "d:date|v:double\n2024-01-31|1.25\n", NULL, NULL});
}

static void test_declared_types(void)
{
    ASSERT_READS(
        "t.csv",
        {"Zip,n\n1,007\n", "Zip:text|n:integer\n1|7\n", NULL,
         "{'types':{'zip':'text','n':'integer'}}"},
        {"k;v\na;1.234,5\n", "k:text|v:decimal(6,2)\na|1234.50\n", NULL,
         "{'types':{'v':'decimal(6,2)'}}"},
        {"v\n31/01/2024\n", "v:timestamp\n2024-01-31 00:00:00\n", NULL,
         "{'types':{'v':'timestamp'}}"},
        {"v\n12.0\nNA\n", "v:integer\n12\nNULL\n", "read as NULL", "{'types':{'v':'integer'}}"},
        {"v\n0\n1\n", "v:boolean\nfalse\ntrue\n", NULL, "{'types':{'v':'boolean'}}"},
        {"k,v\na,1\nb,x\n", NULL, "\"x\" in column \"v\" does not fit type integer\nt.csv:3",
         "{'types':{'v':'integer'}}"},
        {"v\n1.500\n", NULL, "does not fit type integer", "{'types':{'v':'integer'}}"},
        {"v\n1.005\n", NULL, "does not fit type decimal(6,2)", "{'types':{'v':'decimal(6,2)'}}"},
        {"v\n2024-01-31 12:00\n", NULL, "does not fit type date", "{'types':{'v':'date'}}"},
        {"v\n04/07/2021\n", NULL, "two ways\nt.csv:2\ndate_format", "{'types':{'v':'date'}}"},
        {"amount\n1\n", NULL, "no column \"amout\"\n\"amount\"", "{'types':{'amout':'text'}}"});
}

static void test_bad_options(void)
{
    ASSERT_READS("t.csv", {"v\n", NULL, "unknown format \"xml\"", "{'format':'xml'}"},
                 {"v\n", NULL, "delimiter must be one ASCII character", "{'delimiter':'::'}"},
                 {"v\n", NULL, "delimiter must be one ASCII character", "{'delimiter':''}"},
                 {"v\n", NULL, "delimiter and quote must differ", "{'quote':','}"},
                 {"v\n", NULL, "unknown encoding", "{'encoding':'klingon'}"},
                 {"v\n", NULL, "unknown encoding", "{'encoding':'latin1//IGNORE'}"},
                 {"v\n", NULL, "skip_rows must not be negative", "{'skip_rows':-1}"},
                 {"v\n", NULL, "decimal must be", "{'decimal':'x'}"},
                 {"v\n", NULL, "thousands must be", "{'thousands':'x'}"},
                 {"v\n", NULL, "must differ", "{'decimal':',','thousands':','}"},
                 {"v\n", NULL, "not a date format\n%d/%m/%Y", "{'date_format':'dd/MM/yyyy'}"},
                 {"v\n", NULL, "has no year", "{'date_format':'%d/%m'}"},
                 {"v\n", NULL, "already has a column \"V\"", "{'file_column':'V'}"});
    ASSERT_READS("t.xlsx", {"v\n", NULL, "does not tell its format\nformat option", NULL},
                 {"v\n", "v:text\n", NULL, "{'format':'csv'}"});
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/typing/empty-values", test_empty_values);
    g_test_add_func("/typing/trimming", test_trimming);
    g_test_add_func("/typing/plain-numbers", test_plain_numbers);
    g_test_add_func("/typing/no-value-is-changed", test_no_value_is_changed);
    g_test_add_func("/typing/markers", test_markers);
    g_test_add_func("/typing/number-spellings", test_number_spellings);
    g_test_add_func("/typing/numbers-with-two-readings", test_numbers_with_two_readings);
    g_test_add_func("/typing/dates", test_dates);
    g_test_add_func("/typing/times", test_times);
    g_test_add_func("/typing/date-format", test_date_format);
    g_test_add_func("/typing/strays", test_strays);
    g_test_add_func("/typing/numbers-in-disguise", test_numbers_in_disguise);
    g_test_add_func("/typing/declared-types", test_declared_types);
    g_test_add_func("/typing/bad-options", test_bad_options);
    return g_test_run();
}
