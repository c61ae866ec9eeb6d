recipe.sql "quoted" { query = [[SELECT 'now' AS now, 1 AS "current_timestamp" -- CURRENT_DATE]] }
recipe.sql "dated" { query = "SELECT CURRENT_DATE AS day" }
recipe.lua "scripted" { script = "scripted.lua" }
recipe.pivot "recent" {
  input = "quoted", on = "now", cells = "COUNT(*) FILTER (WHERE CURRENT_DATE > '2000-01-01') AS n",
}
