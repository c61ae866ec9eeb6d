variables { intrude = false }
recipe.lua "a" { script = "a.lua" }
