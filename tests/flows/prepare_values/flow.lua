dataset "raw" { file = "odd.csv" }
recipe.prepare "out" { input = "raw", steps = {
  step.trim {},
} }
