recipe.lua "endless" { script = "endless.lua", timeout = 1 }
