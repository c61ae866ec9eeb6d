variables { columns = "1 AS a, 2 AS b" }

recipe.sql "base" { query = "SELECT " .. vars.columns }
recipe.sql "shown" { query = "SELECT * FROM base", write = "view" }
