-- Landed weight for each month and airline, with a column for each of the busiest aircraft makers.
-- Three recipes make the same table, each in its own way.

variables {
  landings = "landings_made_up.csv",
  top_n = 5,
}

dataset "sfo_raw" { file = vars.landings }

recipe.prepare "sfo_prepared" {
  description = "The file as a typed table",
  input = "sfo_raw",
}

recipe.lua "sfo_pivot" {
  description = "The pivot, from generated SQL that runs wholly in the database",
  inputs = { "sfo_prepared" },
  script = "pivot.lua",
}

recipe.lua "sfo_pivot_in_memory" {
  description = "The same query, fetched into a frame and written back",
  inputs = { "sfo_prepared" },
  script = "pivot_in_memory.lua",
}

recipe.pivot "sfo_pivot_builtin" {
  description = "The same table, with no script",
  input = "sfo_prepared",
  rows = { "Activity Period", "Operating Airline" },
  on = "Aircraft Manufacturer",
  top = vars.top_n,
  rank_by = 'SUM("Landing Count")',
  totals = { "COUNT(*) AS airline_count" },
  cells = { 'SUM("Total Landed Weight") AS weight' },
  fill = 0,
}

recipe.notebook "sfo_chart" {
  description = "The pivot as a stacked column chart",
  notebook = "weights.md",
}
