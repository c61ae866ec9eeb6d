variables { n = 1, drop = false }

recipe.lua "numbers" { script = "numbers.lua" }
recipe.sql "doubled" { query = "SELECT 2 * n AS n FROM numbers", write = "view" }
