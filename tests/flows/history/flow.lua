variables { keep = "30 days" }
history { keep = vars.keep }

recipe.sql "answer" { query = "SELECT 42 AS n" }
