dataset "raw" { file = "part*.csv", types = { n = "text" }, max_rejects = 1 }
recipe.prepare "out" { input = "raw", steps = {
  step.trim {},
} }
