# shellcheck shell=bash
# try FENCE-OPTIONS LINE...: runs the lines as a Lua cell, which can name the SQL cell "sales".
try() {
    printf '%s\n' '```sql sales' "SELECT 1 AS id, 'north' AS shop UNION ALL SELECT 2, NULL" '```' \
        "\`\`\`lua mine $1" "${@:2}" '```' >n.md
    roux notebook run n.md mine --format csv
}
