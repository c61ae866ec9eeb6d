recipe.lua "all_types" { outputs = { "made", "framed", "streamed" }, script = "all_types.lua" }
