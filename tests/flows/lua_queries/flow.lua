variables { least = 10 }

dataset "raw" { file = "sales.csv" }
recipe.sync "sales" { input = "raw" }
recipe.lua "cells" { inputs = { "sales", "raw" }, script = "cells.lua" }
