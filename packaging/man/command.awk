# Turns the output of "roux COMMAND --help", for one command after another, into roff.

function escaped(text) {
    gsub(/\\/, "\\(rs", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    return "\\&" text
}

function end_example() {
    if (in_example) print ".EE\n.RE"
    in_example = 0
}

/^Usage:$/ {
    end_example()
    getline
    sub(/^ +/, "")
    sub(/ \[OPTION[^]]*\]/, "")
    print ".SS " escaped($0)
    getline
    getline
    print escaped($0) "."
    next
}

# The page lists these once, for all commands.
/^(Help|Application) Options:$/ || /^  (-h, --help|-C, --directory=|--var=|--now=)/ { next }

/^  -/ {
    match($0, /^  (-., )?--[^ ]*/)
    flag = substr($0, 3, RLENGTH - 2)
    meaning = substr($0, RLENGTH + 1)
    sub(/^ +/, "", meaning)
    print ".TP\n.B " escaped(flag) "\n" escaped(meaning)
    next
}

/^$/ {
    end_example()
    starts_paragraph = 1
    next
}

starts_paragraph {
    print ".PP"
    starts_paragraph = 0
}

/^  / {
    if (!in_example) print ".RS 2\n.EX"
    in_example = 1
    print escaped(substr($0, 3))
    next
}

{
    end_example()
    print escaped($0)
}

END { end_example() }
