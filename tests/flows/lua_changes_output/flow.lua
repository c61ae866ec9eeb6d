recipe.lua "a" { script = "a.lua" }
