dataset "raw" { file = "days.csv", types = { word = "text" } }
recipe.prepare "out" { input = "raw", steps = {
  step.trim {},
} }

udf "half" { args = { "integer" }, returns = "integer", lua = function(n) return n / 2 end }
udf "one" { returns = "integer", lua = function() return 1 end }
udf "lost" { wasm = "lost.wasm", args = { "integer" }, returns = "integer" }
