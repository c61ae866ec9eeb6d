connection "live" { url = "events:store" }
udf "twice" { args = { "integer" }, returns = "integer", lua = function(n) return 2 * n end }

dataset "raw" { file = "raw.csv" }
recipe.sync "sales" { input = "raw" }
recipe.events "visits" { input = "raw", time = "day" }

-- Recipes of every type share the inputs, the function and the connections.
for i = 1, 3 do
  dataset("file_" .. i) { file = "file_" .. i .. ".csv" }
  recipe.sync("file_" .. i) { input = "raw" }
  recipe.sync("merged_" .. i) { input = "sales", write = "merge", key = { "n" }, checks = { check.unique "n" } }
  recipe.prepare("applied_" .. i) { input = "raw", steps = { step.apply { "twice", args = "n", as = "n" } } }
  recipe.pivot("pivoted_" .. i) {
    input = "sales", on = "day", top = 1, totals = { "SUM(n) AS n" }, cells = { "COUNT(*) AS c" },
  }
  recipe.sql("counted_" .. i) { connection = "default", query = "SELECT sum(n) AS n FROM visits" }
  recipe.sql("daily_" .. i) {
    query = "SELECT day, sum(n) AS n FROM sales GROUP BY day",
    partition = { column = "day", by = "day", since = "2026-01-14", zone = "Europe/Paris" },
  }
  recipe.lua("scripted_" .. i) { inputs = { "sales" }, script = "script_" .. i .. ".lua" }
end
