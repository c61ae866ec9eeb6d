variables { n = 1, share = 0.5, on = false, word = "a", list = { "x" }, key = env "ROUX_UNSET" }

connection "far" { url = env "ROUX_UNSET" }

recipe.sql "given" { query = "SELECT :n AS n, :share AS share, :word AS word, :today AS today" }
recipe.sql "listed" { query = "SELECT " .. #vars.list + (vars.on and 10 or 0) .. " AS n" }
recipe.sql "afar" { query = "SELECT 1 AS n", connection = "far" }
recipe.sql "keyed" { query = "SELECT :key AS n" }
recipe.sql "slip" { query = [[
  SELECT 1 AS a,
         :wrod AS b
]] }
recipe.sql "many" { query = "SELECT :list AS n" }
