variables { language = "c" }

local source = vars.language == "c" and "functions.c" or nil
local wasm = not source and "functions.wasm" or nil

udf "collatz" { source = source, wasm = wasm, args = { "integer" }, returns = "integer" }
udf "sounds_like" { source = source, wasm = wasm, args = { "text" }, returns = "text" }

dataset "towns_file" { file = "towns.csv" }

recipe.prepare "towns" {
  input = "towns_file",
  max_rejects = 1,
  steps = {
    step.apply { "collatz", args = { "landings" }, as = "hops" },
    step.apply { "sounds_like", args = { "town" }, as = "sound" },
  },
}
