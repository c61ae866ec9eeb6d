udf "collatz" { source = "collatz.c", args = { "integer" }, returns = "integer" }
udf "label" { args = { "text", "integer" }, returns = "text", takes_null = true, lua = function(name, n)
  return (name or "?") .. ":" .. (n or "?")
end }
udf "per" { args = { "integer", "integer" }, returns = "integer", lua = function(a, b) return a // b end }

dataset "raw" { file = "counts.csv" }
dataset "exported" { file = "exported.csv" }
recipe.sync "counts" { input = "raw" }

recipe.prepare "from_file" { input = "raw", steps = {
  step.apply { "collatz", args = { "landings" } },
  step.apply { "label", args = { "version", "collatz" }, as = "AIRLINE" },
} }

recipe.prepare "from_table" { input = "counts", max_rejects = 1, write = "merge", key = { "id" }, steps = {
  step.filter "id <> 5",
  step.apply { "collatz", args = "landings", as = "hops" },
  step.apply { "per", args = { "hops", "landings" }, as = "landings" },
  step.formula { twice = "2 * hops" },
  step.apply { "label", args = { "airline", "twice" } },
  step.upper "label",
  step.select { "id", "landings", "hops", "label" },
} }

recipe.prepare "exported" { input = "counts", steps = {
  step.filter "id = 5",
  step.apply { "collatz", args = { "landings" }, as = "airline" },
} }
