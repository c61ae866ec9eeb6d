local roux = require "roux"

dataset "power" { file = "power.csv" }

recipe.pivot "cased" {
  input = "power", rows = "SITE", on = "Unit", cells = 'SUM("N") AS n', rank_by = "SUM(N)",
}
recipe.pivot "bare" {
  input = "power", rows = "site", on = "unit", totals = "SUM(n) AS total", cells = "SUM(n) AS n",
  values = { "site", "Total", "null", roux.null, "other", "kW" }, other = true, names = "{value}",
}
recipe.pivot "reordered" {
  input = "power", on = "unit", values = { "MW", "mW" }, cells = "SUM(n) AS n",
}

local long = string.rep("é", 40)
recipe.sql "long_values" {
  query = ("SELECT '%s_lo' AS k, 1 AS n UNION ALL SELECT '%s_hi', 2"):format(long, long),
}
recipe.pivot "long" {
  input = "long_values", on = "k", cells = { "SUM(n) AS sum", "COUNT(*) AS count" },
  names = "{value}_{cell}",
}
