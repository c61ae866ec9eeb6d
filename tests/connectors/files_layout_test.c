/* The shape of a file: delimiters, titles, headers, quoting, and JSON lines. */
#include "support/folder.h"

#define PARTS "id:integer|name:text\n1|bolt\n2|nut\n"
#define CLEAN(content)                                                                             \
    {                                                                                              \
        content, PARTS, NULL, NULL                                                                 \
    }
#define TITLED(content, line)                                                                      \
    {                                                                                              \
        content, PARTS, "line " #line " is taken as the header\nskip_rows", NULL                   \
    }

static void test_as_the_clean_file(void)
{
    ASSERT_READS("t.CSV", CLEAN("id,name\n1,bolt\n2,nut"),
                 CLEAN("\ufeff\"id\",name\r\n1,bolt\r\n2,\"nut\""),
                 CLEAN("id,name\r1,bolt\r2,nut\r"), CLEAN("id,name\r\r\n1,bolt\r\r\n2,nut\r\r\n"),
                 CLEAN("\n,\nid,name\n\n1,bolt\n  \n,\n,,,\n2,nut\n\n"),
                 CLEAN("\"id\",\"name\"\n\"1\",\"bolt\"\n\"\",\"\"\n\"2\",\"nut\"\n"),
                 CLEAN("id,name,\n1,bolt,\n2,nut,\n"), CLEAN("id,name,,\n1,bolt\n2,nut,,\n"),
                 CLEAN("id,name\n1,bolt,\n2,nut,\n"),
                 CLEAN("\"id\",\"name\",\"\"\n\"1\",\"bolt\",\"\"\n\"2\",\"nut\",\"\"\n"),
                 CLEAN("id;name\n1;bolt\n2;nut\n"), CLEAN("\"id\"\t\"name\"\n1\tbolt\n2\tnut\n"),
                 CLEAN("id | name\n1 | bolt\n2 | nut\n"), CLEAN("sep=;\nid;name\n1;bolt\n2;nut\n"),
                 CLEAN("\ufeffsep=^\r\nid^name\n1^bolt\n2^nut\n"));
}

static void test_delimiters(void)
{
    ASSERT_READS(
        "t.csv", {"tag\nred\nblue;green\n", "tag:text\nred\nblue;green\n", NULL, NULL},
        {"tag\nblue;green\n", "tag:text\nblue;green\n", NULL, NULL},
        {"net;gross\n1\n2\n", "net;gross:integer\n1\n2\n", NULL, NULL},
        {"a;b\n1,5;2,5\n3,5;4,5\n", "a:double|b:double\n1.5|2.5\n3.5|4.5\n", NULL, NULL},
        {"id,tags\n1,a;b;c\n2,d;e;f\n", "id:integer|tags:text\n1|a;b;c\n2|d;e;f\n", NULL, NULL},
        {"a\tb\tc\n\t\tx\n", "a:text|b:text|c:text\nNULL|NULL|x\n", NULL, NULL},
        {"net, EUR;n;k\n1,5;2;x\n", "net, EUR:double|n:integer|k:text\n1.5|2|x\n", "set delimiter",
         NULL},
        {"a;b\n1;2\n", "a;b:text\n1;2\n", NULL, "{'delimiter':','}"},
        {"a b\n1 2\n", "a:integer|b:integer\n1|2\n", NULL, "{'delimiter':' '}"},
        {"a;b\n1;2;3\n4;5;6\n", NULL, "3 fields, but the header has 2\nt.csv:2", NULL},
        {"amount\n12,5\n3,25\n", NULL, "skip_rows\nt.csv:2", NULL});
}

static void test_titles(void)
{
    ASSERT_READS(
        "t.csv", TITLED("Parts\nid,name\n1,bolt\n2,nut\n", 2),
        TITLED("Parts\n\nid;name\n1;bolt\n2;nut\n", 3),
        TITLED("Parts,\n,\nid,name\n1,bolt\n2,nut\n", 3),
        TITLED("Parts, by number\n\nid;name\n1;bolt\n2;nut\n", 3),
        TITLED("Parts, new, and old\n\nid,name\n1,bolt\n2,nut\n", 3),
        TITLED("\"Parts\" in stock\nid,name\n1,bolt\n2,nut\n", 2),
        TITLED("Exported,2024-01-31\nBy,Stores\n\nid,name\n1,bolt\n2,nut\n", 4),

        TITLED("# parts\n# in stock, by number\nid,name\n1,bolt\n2,nut\n", 3),
        {"Our parts\na,b,c\nx,y,z\n", "a:text|b:text|c:text\nx|y|z\n", "skip_rows = 1", NULL},
        {"Parts\n\na,b\nx,y\nz,w\n", "a:text|b:text\nx|y\nz|w\n", "skip_rows = 2", NULL},
        {"Parts\n\na,b\nx,y\n", "a:text|b:text\nx|y\n", "skip_rows = 2", NULL},

        {"#id,name\n1,bolt\n", "#id:integer|name:text\n1|bolt\n", NULL, NULL},
        {"tag\n#red\n", "tag:text\n#red\n", NULL, NULL},
        {"junk \"\n\n1,2\nid,name\n1,bolt\n2,nut\n", PARTS, NULL, "{'skip_rows':3}"});
}

static void test_unclear_titles(void)
{
    ASSERT_READS(
        "t.csv",
        {"k,n\na,1\nTotal,1\n", "k:text|n:integer\na|1\nTotal|1\n", "line 3\ntotals", NULL},
        {"k,n\nTotal,1\na,1\n", "k:text|n:integer\nTotal|1\na|1\n", NULL, NULL},
        {"Parts\n\nid\n1\n2\n", "Parts:text\nid\n1\n2\n", "skip_rows = 2", NULL},
        {"old,new\na,b\n1,2\n", "old:text|new:text\na|b\n1|2\n",
         "line 2 is taken as data\nskip_rows = 1", NULL},
        {"Parts\na,b\nx,y\n", NULL, "skip_rows", NULL},
        {"Parts\na;b\nx;y\n", NULL, "whether line 1 or line 2\nskip_rows = 1", NULL},
        {"Parts,\na,b\nx,y\n", NULL, "whether line 1 or line 2\nskip_rows = 0", NULL},
        {"# a, b\nc,d\nx,y\n", NULL, "skip_rows", NULL},
        {"tag\na;b\nx;y\n", "tag:text\na;b\nx;y\n", NULL, "{'skip_rows':0}"},
        {"sku,name\n1,bolt,x\n2,nut,y\n", NULL, "t.csv:2\nskip_rows", NULL});
}

static void test_summary_longer_than_table(void)
{
    ASSERT_READS("t.csv",
                 {"Account:;7;\n\nFrom:;01.01.2024;\nTo:;31.01.2024;\nBalance:;5;\n\n"
                  "day;text;sum;\n31.01.2024;rent;-1,5;\n",
                  "day:date|text:text|sum:double\n2024-01-31|rent|-1.5\n", "skip_rows = 6", NULL},
                 {"What,,Sum\nIn,,5\nOut,,2\nLeft,,3\n\nk,text,n,left\na,pay,5,5\n",
                  "k:text|text:text|n:integer|left:integer\na|pay|5|5\n", "skip_rows = 5", NULL},
                 {"k,n\na,1\nb,2\n\nk,m,n\nc,3,4\n", NULL, "t.csv:5\nskip_rows", NULL});
}

static void test_rows_that_may_be_no_data(void)
{
    ASSERT_READS(
        "t.csv",
        {"k;n\na;1\nSumme:;1\n", "k:text|n:integer\na|1\nSumme:|1\n", "line 3\ntotals", NULL},
        {"k,n\na,1\nTotal,1\nby hand,\n", "k:text|n:integer\na|1\nTotal|1\nby hand|NULL\n",
         "line 3: the last row looks like totals\nline 4: what stands\nfootnotes", NULL},
        {"k,n\na,1\n,\nAs of May,\nx,\n", "k:text|n:integer\na|1\nAs of May|NULL\nx|NULL\n",
         "line 4\nfootnotes", NULL},
        {"k,n\na,1\nSource: us,\n", "k:text|n:integer\na|1\nSource: us|NULL\n", "footnotes", NULL},
        {"k,n\na,1\nNew York,\n", "k:text|n:integer\na|1\nNew York|NULL\n", NULL, NULL},
        {"k,n\na,1\nb,2\nSource: us\n", NULL, "t.csv:4\nfootnote", NULL},
        {"k,v\na,x\n\ufeffk,v\n", "k:text|v:text\na|x\n\ufeffk|v\n", "line 3\nrepeats the header",
         NULL},
        {"k,v\n1,\"a\n2,5\"\n", "k:integer|v:text\n1|a\n2,5\n", "line 2\nquote = \"\"", NULL},
        {"k,v\n1,\"a\nb, c\"\n", "k:integer|v:text\n1|a\nb, c\n", NULL, NULL},
        CLEAN("id,name\r\n1,bolt\r\n2,nut\r\n\x1a"));
}

static void test_other_formats(void)
{
    ASSERT_READS("t.csv", {"<!doctype html>\n<p>Not found\n", NULL, "looks like HTML", NULL},
                 {"<html>\nx\n", "<html>:text\nx\n", NULL, "{'skip_rows':0}"},
                 {"{\"a\":1}\n{\"a\":2}\n", NULL, "looks like JSON\nformat", NULL},
                 {"PK\3\4\xff\n", NULL, "zip archive or a workbook", NULL},
                 {"x y\n1 2\n", "x y:text\n1 2\n", "one column\ndelimiter", NULL},
                 {"street name\n12 Main\n", "street name:text\n12 Main\n", NULL, NULL},
                 {"a\tb\nr1\t1\t2\n", NULL, "starts with a label", NULL});
}

static void test_headers(void)
{
    ASSERT_READS(
        "t.csv",
        {"Depth [m],\"Pipe 2\"\" wide\"\n4,5\n", "Depth [m]:integer|Pipe 2\" wide:integer\n4|5\n",
         NULL, NULL},
        {"a,A,a_2,a\n1,2,3,4\n", "a:integer|A_3:integer|a_2:integer|a_4:integer\n1|2|3|4\n",
         "\"A\" is repeated, so column 2 is \"A_3\"", NULL},
        {",a\n0,x\n1,y\n", "column_1:integer|a:text\n0|x\n1|y\n", "column 1 has no name", NULL},
        {"id,,\n1,2,3\n", "id:integer|column_2:integer|column_3:integer\n1|2|3\n",
         "column 3 has no name", NULL},
        {"a,b,\nx,y,\nz,w,note\n", "a:text|b:text|column_3:text\nx|y|NULL\nz|w|note\n", "column 3",
         NULL},
        {"land,2019,2020\nx,1,2\n", "land:text|2019:integer|2020:integer\nx|1|2\n", NULL, NULL},
        {"1,bolt\n2,nut\n", "1:integer|bolt:text\n2|nut\n", "looks like data\nheader = false",
         NULL},
        {"2020,a\n2021,b\n", "2020:integer|a:text\n2021|b\n", "header = false", NULL},
        {"1;bolt\n2;nut\n", "column_1:integer|column_2:text\n1|bolt\n2|nut\n", NULL,
         "{'header':false}"},
        {"", NULL, "the file is empty\nt.csv", NULL},
        {"a\n", NULL, "empty after skip_rows", "{'skip_rows':5}"},
        {"", NULL, "the file is empty\ntypes", "{'header':false}"});
}

static void test_quoting(void)
{
    ASSERT_READS(
        "t.csv", {"a,b\n5\" pipe,\"x\r\n\ny\"\n", "a:text|b:text\n5\" pipe|x\r\n\ny\n", NULL, NULL},
        {"a,b\n\"x,y\"\n", "a:text|b:text\n\"x|y\"\n", NULL, "{'quote':''}"},
        {"a,b\n~x,y~,z\n", "a:text|b:text\nx,y|z\n", NULL, "{'quote':'~'}"},
        {"sku,name\n1,bolt\n2,nut,large\n", NULL, "3 fields, but the header has 2\nt.csv:3", NULL},
        {"a,b\nx,y\nSmith, J,\nx,y\n", NULL, "t.csv:3", NULL},
        {"a,b\r\n1,\"x\r\ny\"\r\n\r\n2\r\n", NULL, "1 field, but\nt.csv:5", NULL},
        {"a,b\n1,x\n2,\"open\n3,y\n", NULL, "opens column 2 is not closed\nt.csv:3", NULL},
        {"a,b\n1,\"open\n2,\"y\"\n", NULL, "opens column 2 is not closed\nt.csv:2", NULL},
        {"a,b\n1,\"open", NULL, "not closed\nt.csv:2", NULL},
        {"a,b\n1,\"say \\\"hi\\\"\"\n", NULL, "column 2 goes on after its closing quote", NULL},
        {"\"a,b\n1,2\n", NULL, "not closed\nt.csv:1", NULL});
}

static void test_json_values(void)
{
    ASSERT_READS(
        "t.jsonl", CLEAN("\ufeff{\"id\":1,\"name\":\"bolt\"}\r\n \n{\"name\":\"nut\",\"id\":2}"),
        {"{\"a\":1}\n{\"b\":true,\"c\":null}\n{}\n",
         "a:integer|b:boolean|c:text\n1|NULL|NULL\nNULL|true|NULL\nNULL|NULL|NULL\n", NULL, NULL},
        {"{\"a\":\"12\",\"b\":\"true\",\"c\":\" \",\"d\":\"2024-01-31\",\"e\":1.234}\n",
         "a:text|b:text|c:text|d:date|e:double\n12|true| |2024-01-31|1.234\n",
         "\"12\" is in quotes\ntypes", NULL},
        {"{\"a\":\"12\"}\n{\"a\":13}\n", "a:integer\n12\n13\n", NULL, "{'types':{'a':'integer'}}"},
        {"{\"a\":13}\n{\"a\":\"12\"}\n", "a:text\n13\n12\n", "line 2\nis in quotes", NULL},
        {"{\"a\":70000000000000000001}\n", "a:text\n70000000000000000001\n", "does not fit", NULL},
        {"{\"a\":\"\\ud83e\\udd8a\\\\ud800\\n\"}\n", "a:text\n🦊\\ud800\n\n", NULL, NULL},
        {"{\"id\":1,\"ID\":2,\"\":3}\n", "id:integer|ID_2:integer|column_3:integer\n1|2|3\n",
         "\"ID_2\"\n\"column_3\"", NULL},
        {"// parts\n{\"a\":1}\n", "a:integer\n1\n", NULL, "{'skip_rows':1}"},
        {"", "a:integer\n", NULL, "{'types':{'a':'integer'}}"});
}

static void test_json_nesting(void)
{
    ASSERT_READS(
        "t.ndjson",
        {"{\"u\":{\"id\":1,\"at\":{\"x\":2}},\"t\":[1, {\"k\":\"]\"}],\"z\":3}\n{\"u\":null}\n",
         "u.id:integer|u.at.x:integer|t:text|z:integer\n1|2|[1, "
         "{\"k\":\"]\"}]|3\nNULL|NULL|NULL|NULL\n",
         NULL, NULL},
        {"{\"u\":{\"id\":1}}\n{\"u\":\"none\"}\n", "u:text|u.id:integer\nNULL|1\nnone|NULL\n", NULL,
         NULL},
        {"{\"u\":{\"id\":[1]},\"z\":2}\n", "u:text|z:integer\n{\"id\":[1]}|2\n", NULL,
         "{'types':{'u':'text'}}"});
}

static void test_bad_json(void)
{
    ASSERT_READS("t.jsonl",
                 {"{\"a\":1}\n{\"a\":2,}\n", NULL, "bad JSON near character 8\nt.jsonl:2", NULL},
                 {"{\"a\":1} tru\n", NULL, "bad JSON\nt.jsonl:1", NULL},
                 {"{\"a\":1} 2", NULL, "not one JSON object", NULL},
                 {"{\"a\":1}{\"a\":2}\n", NULL, "not one JSON object", NULL},
                 {"{\"a\":\n1}\n", NULL, "not one JSON object\nt.jsonl:1", NULL},
                 {"[{\"a\":1}]\n", NULL, "no array around", NULL},
                 {"{\"a.b\":1,\"a\":{\"b\":2}}\n", NULL, "\"a.b\" is there twice", NULL},
                 {"{\"a\":\"\\ud800x\"}\n", NULL, "\\ud800 is half of a character", NULL},
                 {"{\"a\":\"\\udc00\"}\n", NULL, "half of a character", NULL},
                 {"{\"a\\u0000\":1}\n", NULL, "NUL", NULL}, {"", NULL, "the file is empty", NULL},
                 {"{\"a\":1}\n{\"zzz\":1,\n{\"a\":2}\n", "a:integer\n1\n2\n", "1 bad row",
                  "{'max_rejects':1}"});
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/csv/as-the-clean-file", test_as_the_clean_file);
    g_test_add_func("/csv/delimiters", test_delimiters);
    g_test_add_func("/csv/titles", test_titles);
    g_test_add_func("/csv/unclear-titles", test_unclear_titles);
    g_test_add_func("/csv/summary-longer-than-table", test_summary_longer_than_table);
    g_test_add_func("/csv/rows-that-may-be-no-data", test_rows_that_may_be_no_data);
    g_test_add_func("/csv/other-formats", test_other_formats);
    g_test_add_func("/csv/headers", test_headers);
    g_test_add_func("/csv/quoting", test_quoting);
    g_test_add_func("/json/values", test_json_values);
    g_test_add_func("/json/nesting", test_json_nesting);
    g_test_add_func("/json/bad", test_bad_json);
    return g_test_run();
}
