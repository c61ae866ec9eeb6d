"""What each prepare step gives. The same table is run on every database."""

from typing import NamedTuple


class StepCase(NamedTuple):
    """A table is CSV whose header is name:type. An unquoted empty field is NULL."""

    steps: str
    given: str
    wanted: str


PEOPLE = "id:integer,Full Name:text,age:integer\n1,Ada King,36\n2,Bo,\n3,,70"
TIMES = "at:timestamp\n2021-01-03 23:59:59.999999\n2024-02-29 08:05:00\n0001-01-01 00:00:00"
MONTHS = "year:integer,jan:integer,feb:double\n2025,1,2.5\n2026,,4.0"
DATE_PARTS = ["year", "quarter", "month", "day", "hour", "minute", "second"]
DATE_PARTS += ["week", "weekday", "day_of_year"]

CASES = {
    "rename": StepCase(
        'step.rename { ["full name"] = "name", id = "age", age = "id" }',
        PEOPLE,
        "age:integer,name:text,id:integer\n1,Ada King,36\n2,Bo,\n3,,70",
    ),
    "select": StepCase(
        'step.select { "AGE", "id" }', PEOPLE, "age:integer,id:integer\n36,1\n,2\n70,3"
    ),
    "drop": StepCase('step.drop "Full Name"', PEOPLE, "id:integer,age:integer\n1,36\n2,\n3,70"),
    "odd_names": StepCase(
        """step.upper { 'a"b', as = "it's :n 100%" }""",
        '"a""b:text"\nx',
        '"a""b:text",it\'s :n 100%:text\nx,X',
    ),
    "cast_from_text": StepCase(
        """step.cast { b = "boolean", i = "integer", f = "double", d = "decimal(6,2)", day = "date",
                       at = "timestamp", tz = "timestamptz" }""",
        "b:text,i:text,f:text,d:text,day:text,at:text,tz:text\n"
        "TRUE,-007,0.1,2.675,2024-02-29,2024-02-29T08:05:00,2024-02-29 08:05:00\n"
        '0,+12,-3,-0.004,1999-12-31,2024-02-29,""\n"","","","","","",2000-01-01',
        "b:boolean,i:integer,f:double,d:decimal(6;2),day:date,at:timestamp,tz:timestamptz\n"
        "true,-7,0.1,2.68,2024-02-29,2024-02-29 08:05:00,2024-02-29 08:05:00+00:00\n"
        "false,12,-3.0,0.00,1999-12-31,2024-02-29 00:00:00,\n,,,,,,2000-01-01 00:00:00+00:00",
    ),
    "cast_rare_spellings": StepCase(
        'step.cast { i = "integer", tz = "timestamptz", bytes = "blob" }',
        "i:text,tz:text,bytes:text\n1e3,2024-01-01T00:30:00+01:00,\\x00ff\n"
        "9223372036854775807,2024-01-01T00:30:00Z,",
        "i:integer,tz:timestamptz,bytes:blob\n1000,2023-12-31 23:30:00+00:00,\\x00ff\n"
        "9223372036854775807,2024-01-01 00:30:00+00:00,",
    ),
    "cast_to_text": StepCase(
        'step.cast { b = "text", i = "text", d = "text", day = "text", at = "text", tz = "text" }',
        "n:integer,b:boolean,i:integer,d:decimal(6;2),day:date,at:timestamp,tz:timestamptz\n"
        "1,true,-7,5.00,2024-02-29,2024-02-29 08:05:00.250000,2024-02-29 08:05:00+00:00\n2,,,,,,",
        "n:integer,b:text,i:text,d:text,day:text,at:text,tz:text\n"
        "1,true,-7,5.00,2024-02-29,2024-02-29 08:05:00.250000,2024-02-29 08:05:00+00:00\n2,,,,,,",
    ),
    "cast_between_numbers": StepCase(
        'step.cast { f = "integer", g = "decimal(5,2)", d = "double",'
        ' i = "boolean", b = "double" }',
        "f:double,g:double,d:decimal(6;2),i:integer,b:boolean\n3.0,1.005,0.10,1,true\n"
        "-2.0,-2.5,-7.25,0,false",
        "f:integer,g:decimal(5;2),d:double,i:boolean,b:double\n3,1.01,0.1,true,1.0\n"
        "-2,-2.50,-7.25,false,0.0",
    ),
    "cast_double_to_text": StepCase(
        'step.cast { f = "text" }', "f:double\n3.0\n0.1", "f:text\n3.0\n0.1"
    ),
    "cast_between_times": StepCase(
        'step.cast { at = "date", day = "timestamptz" }',
        "at:timestamp,day:date\n2024-02-29 00:00:00,2024-03-01",
        "at:date,day:timestamptz\n2024-02-29,2024-03-01 00:00:00+00:00",
    ),
    "formula": StepCase(
        'step.formula { z = "AGE + id -- a comment", age = "age * 2",'
        """ a = [[length("full name")]] }""",
        PEOPLE,
        "id:integer,Full Name:text,age:integer,a:integer,z:integer\n"
        "1,Ada King,72,8,37\n2,Bo,,2,\n3,,140,,73",
    ),
    "formula_then_round": StepCase(
        'step.formula { third = "f / 3" }, step.round { "third", digits = 2 }',
        "f:double\n1.0\n2.0",
        "f:double,third:double\n1.0,0.33\n2.0,0.67",
    ),
    "formula_copies_a_date": StepCase(
        'step.parse_date { "d", format = "%Y%m" }, step.formula { e = "d" }',
        "d:integer\n200507",
        "d:date,e:date\n2005-07-01,2005-07-01",
    ),
    "formula_with_a_window": StepCase(
        'step.formula { place = "ROW_NUMBER() OVER (ORDER BY id DESC)" },'
        ' step.select { "id", "place" }',
        PEOPLE,
        "id:integer,place:integer\n1,3\n2,2\n3,1",
    ),
    "concat": StepCase(
        'step.concat { "Full Name", "age", separator = " • ", as = "both" }, step.select "both"',
        PEOPLE + "\n4,,",
        "both:text\nAda King • 36\nBo\n70\n\n",
    ),
    "split": StepCase(
        'step.split { "s", separator = "::", into = { "a", "b", "c" } }',
        "s:text\né::b::c::d\nx\n::",
        's:text,a:text,b:text,c:text\né::b::c::d,é,b,c::d\nx,x,,\n::,"","",',
    ),
    "extract": StepCase(
        r'step.extract { "s", pattern = [[^([A-Z]+)-(\d+)]], into = { "kind", "n" } }',
        's:text\nAB-12x\nC-3\n""',
        's:text,kind:text,n:text\nAB-12x,AB,12\nC-3,C,3\n"",,',
    ),
    "extract_whole_match": StepCase(
        'step.extract { "s", pattern = "[0-9]+", optional = true }',
        "n:integer,s:text\n1,é 12 34\n2,none",
        "n:integer,s:text\n1,12\n2,",
    ),
    "extract_takes_the_first_alternative": StepCase(
        'step.extract { "s", pattern = "(a|ab)" }', "s:text\nab", "s:text\na"
    ),
    "extract_knows_letters": StepCase(
        r'step.extract { "s", pattern = [[(\w+)]] }', "s:text\nJosé M", "s:text\nJosé"
    ),
    "filter": StepCase(
        'step.filter "Age > 40 OR id = 1", step.select "id"', PEOPLE, "id:integer\n1\n3"
    ),
    "filter_shields_a_cast": StepCase(
        """step.filter "s <> 'x'", step.cast { s = "integer" }, step.filter "s > 1" """,
        "s:text\nx\n1\n2",
        "s:integer\n2",
    ),
    "filter_leaves_nothing": StepCase(
        'step.filter "1 = 0", step.parse_date { "s", format = "%F" }', "s:text\nx", "s:date"
    ),
    "drop_empty_rows": StepCase(
        "step.drop_empty {}", 'a:text,b:integer\n"",\nx,\n,0', "a:text,b:integer\nx,\n,0"
    ),
    "drop_empty_any": StepCase(
        'step.drop_empty { "Full Name", "age" }, step.select "id"', PEOPLE, "id:integer\n1"
    ),
    "dedupe_rows": StepCase(
        "step.dedupe {}",
        "s:text,n:integer\nmW,\nMW,\nmW,\nmW,1",
        "s:text,n:integer\nmW,\nMW,\nmW,1",
    ),
    "dedupe_keeps_the_latest": StepCase(
        'step.dedupe { "id", order_by = "at desc" }',
        "id:integer,at:date\n1,\n1,2024-01-02\n2,2024-01-01\n1,2024-01-01",
        "id:integer,at:date\n1,2024-01-02\n2,2024-01-01",
    ),
    "unpivot": StepCase(
        'step.unpivot { keep = { "year" }, names = "month", values = "amount" }',
        MONTHS,
        "year:integer,month:text,amount:double\n2025,jan,1.0\n2025,feb,2.5\n2026,jan,\n2026,feb,4.0",
    ),
    "unpivot_some": StepCase(
        'step.unpivot { columns = "jan" }',
        MONTHS,
        "year:integer,feb:double,name:text,value:integer\n2025,2.5,jan,1\n2026,4.0,jan,",
    ),
    "unpivot_mixed": StepCase(
        "step.unpivot {}", "a:double,b:text\n1.5,x", "name:text,value:text\na,1.5\nb,x"
    ),
    "unpivot_beside_an_empty_column": StepCase(
        "step.unpivot {}", "a:integer,b:text\n1,", "name:text,value:integer\na,1\nb,"
    ),
    "trim": StepCase(
        "step.trim {}",
        'a:text,n:integer\n"\u00a0 x y\t\n",1\n" ",2',
        'a:text,n:integer\nx y,1\n"",2',
    ),
    "lower": StepCase('step.lower "s"', "s:text\nAbC", "s:text\nabc"),
    "lower_accents": StepCase('step.lower "s"', "s:text\nÉCOLE ЖУК", "s:text\nécole жук"),
    "upper_by_character": StepCase('step.upper "s"', "s:text\nstraße ς", "s:text\nSTRAßE Σ"),
    "replace_text": StepCase(
        r"""step.replace { "s", find = "a.'", with = [[\$1%]] }""",
        "s:text\na.'a.'ab'A.'",
        "s:text\n\\$1%\\$1%ab'A.'",
    ),
    "replace_pattern": StepCase(
        r'step.replace { "s", pattern = "([a-z]+)=([0-9]+)", with = [[$2\&$$$1]] }',
        "s:text\nab=1 c=23",
        "s:text\n1\\&$ab 23\\&$c",
    ),
    "map_keeps_others": StepCase(
        'step.map { "s", values = { mW = "milli", ["n/a"] = null } }',
        "n:integer,s:text\n1,mW\n2,MW\n3,n/a\n4,",
        "n:integer,s:text\n1,milli\n2,MW\n3,\n4,",
    ),
    "map_numbers": StepCase(
        'step.map { "n", values = { [10] = "ten", [-1] = "less" }, default = "other", as = "s" }',
        "n:integer,m:integer\n10,1\n-1,1\n5,1\n,1",
        "n:integer,m:integer,s:text\n10,1,ten\n-1,1,less\n5,1,other\n,1,",
    ),
    "map_to_booleans": StepCase(
        'step.map { "s", values = { Y = true, N = false } }',
        "s:text\nY\nN",
        "s:boolean\ntrue\nfalse",
    ),
    "fill_empty": StepCase(
        'step.fill_empty { "s", "f", "d", value = 0 },'
        ' step.fill_empty { "day", value = "2024-01-31" }',
        'n:integer,s:text,f:double,d:decimal(4;1),day:date\n1,"",,,\n2,x,1.5,2.5,2020-01-01',
        "n:integer,s:text,f:double,d:decimal(4;1),day:date\n1,0,0.0,0.0,2024-01-31\n"
        "2,x,1.5,2.5,2020-01-01",
    ),
    "fill_down": StepCase(
        'step.fill_down { "s", "day", order_by = "n", by = "g" }',
        'n:integer,g:text,s:text,day:date\n1,a,,\n2,a,x,2024-01-01\n3,b,"",\n4,a,"",\n5,a,y,\n6,a,,',
        "n:integer,g:text,s:text,day:date\n1,a,,\n2,a,x,2024-01-01\n"
        '3,b,"",\n4,a,x,2024-01-01\n5,a,y,2024-01-01\n6,a,y,2024-01-01',
    ),
    "round": StepCase(
        'step.round { "f", "d", "i", digits = 2 }',
        "f:double,d:decimal(8;3),i:integer\n1.005,1.005,7\n-2.675,-9.995,\n-0.001,0.004,1\n1e300,,2",
        "f:double,d:decimal(8;2),i:integer\n1.01,1.01,7\n-2.68,-10.00,\n0.0,0.00,1\n1e+300,,2",
    ),
    "round_to_whole": StepCase(
        'step.round "f"',
        "f:double\n0.5\n2.5\n-2.5\n0.49999999999999994",
        "f:double\n1.0\n3.0\n-3.0\n0.0",
    ),
    "round_to_hundreds": StepCase(
        'step.round { "f", "d", "i", digits = -2 }',
        "f:double,d:decimal(8;3),i:integer\n250.0,149.999,-150",
        "f:double,d:decimal(8;0),i:integer\n300.0,100,-200",
    ),
    "bin": StepCase(
        'step.bin { "age", edges = { 36, 65.5 } }, step.select { "id", "age" }',
        PEOPLE + "\n4,,35",
        "id:integer,age:text\n1,36 to under 65.5\n2,\n3,65.5 and over\n4,under 36",
    ),
    "bin_with_labels": StepCase(
        'step.bin { "n", edges = { 0, 10, 20 }, labels = { "low", "high" }, as = "size" }',
        "n:integer\n0\n10\n19",
        "n:integer,size:text\n0,low\n10,high\n19,high",
    ),
    "parse_number": StepCase(
        'step.parse_number { "s", decimal = ",", thousands = "." }',
        'n:integer,s:text\n1,"1.234,5"\n2," -0,1 "\n3,1.000.000\n4," "',
        "n:integer,s:double\n1,1234.5\n2,-0.1\n3,1000000.0\n4,",
    ),
    "parse_number_exactly": StepCase(
        'step.parse_number { "s", thousands = " ", type = "decimal(9,2)" }',
        "s:text\n1 234.5\n1\u00a0000",
        "s:decimal(9;2)\n1234.50\n1000.00",
    ),
    "parse_date": StepCase(
        'step.parse_date { "s", format = "%d %b %y" }',
        'n:integer,s:text\n1,29 Feb 24\n2,01 DEC 69\n3,""',
        "n:integer,s:date\n1,2024-02-29\n2,1969-12-01\n3,",
    ),
    "parse_date_unpadded": StepCase(
        'step.parse_date { "s", format = "%m/%d/%Y" }',
        "s:text\n4/7/2021\n12/31/2021",
        "s:date\n2021-04-07\n2021-12-31",
    ),
    "parse_time": StepCase(
        'step.parse_date { "s", format = "%d.%m.%Y um %T" }',
        "s:text\n31.01.2024 um 23:05:09",
        "s:timestamp\n2024-01-31 23:05:09",
    ),
    "parse_time_with_zone": StepCase(
        'step.parse_date { "s", format = "%B %e %Y %I:%M %p %z" }',
        "s:text\nJuly 4 2021 1:30 PM -0500",
        "s:timestamptz\n2021-07-04 18:30:00+00:00",
    ),
    "format_date": StepCase(
        """step.format_date { "at", format = "%a %-d %B '%y %T 100%%" }""",
        TIMES,
        "at:text\nSun 3 January '21 23:59:59 100%\nThu 29 February '24 08:05:00 100%\n"
        "Mon 1 January '01 00:00:00 100%",
    ),
    "format_date_rarely": StepCase(
        'step.format_date { "d", format = "%j %I %p" }', "d:date\n2024-12-31", "d:text\n366 12 AM"
    ),
    "date_part": StepCase(
        ", ".join(
            f'step.date_part {{ "at", part = "{part}", as = "{part}" }}' for part in DATE_PARTS
        )
        + ', step.drop "at"',
        TIMES,
        "year:integer,quarter:integer,month:integer,day:integer,hour:integer,minute:integer,"
        "second:integer,week:integer,weekday:integer,day_of_year:integer\n"
        "2021,1,1,3,23,59,59,53,7,3\n2024,1,2,29,8,5,0,9,4,60\n1,1,1,1,0,0,0,1,1,1",
    ),
    "date_part_in_utc": StepCase(
        'step.date_part { "at", part = "year" }',
        "at:timestamptz\n2023-12-31 23:30:00+00:00",
        "at:timestamptz,at_year:integer\n2023-12-31 23:30:00+00:00,2023",
    ),
    "lua": StepCase(
        """step.lua(function(row)
             if row.id == 2 then return nil end
             row.Age, row.old, row.day = row.age / 2, row.age > 60 or nil, "2024-01-0" .. row.id
             return row
           end, { types = { day = "date" } }), step.filter "age > 0" """,
        PEOPLE,
        "id:integer,Full Name:text,age:double,day:date,old:boolean\n"
        "1,Ada King,18.0,2024-01-01,\n3,,35.0,2024-01-03,true",
    ),
    "lua_makes_new_rows": StepCase(
        "step.lua(function(row) return { twice = row.id * 2, id = row.id } end)",
        PEOPLE,
        "id:integer,twice:integer\n1,2\n2,4\n3,6",
    ),
}
