dataset "raw" { file = "people.csv" }
recipe.prepare "out" { input = "raw", steps = {
  step.trim {},
} }
