dataset "raw" { file = "people.csv" }
recipe.prepare "first" { input = "raw", steps = {
  step.rename { id = "n" },
  step.lua(function(row) return row end),
  step.upper "name",
} }
recipe.prepare "second" { input = "first", steps = { step.select { "n", "name" } } }
