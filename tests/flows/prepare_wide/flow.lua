local all = {}
for i = 1, 1000 do all[i] = "c" .. i end

dataset "raw" { file = "wide.csv" }
recipe.prepare "texts" { input = "raw", steps = {
  step.lower(all), step.dedupe {}, step.concat(all, { as = "joined" }),
  step.formula { size = "LENGTH(joined)" }, step.select { "c1000", "size" },
} }
recipe.prepare "numbers" { input = "raw", steps = { step.parse_number(all), step.select "c1000" } }
recipe.prepare "filled" { input = "raw", steps = { step.fill_down(all) } }
