variables { broken = false }

recipe.sql "d" { query = "SELECT b.n FROM b JOIN c ON b.n = c.n" }
recipe.sql "a" { query = "SELECT 1 AS n" }
recipe.sql "b" { query = "SELECT n FROM a" .. (vars.broken and "; SELECT 2" or ""), tags = "left" }
recipe.sql "c" { query = "SELECT n FROM a" }
recipe.sql "costly" { query = "SELECT n FROM a", protected = true }
recipe.sync "e" { input = "d" }
