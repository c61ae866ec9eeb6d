dataset "raw" { file = "rows.csv" }
recipe.prepare "out" { input = "raw", steps = {
  step.trim {},
} }
