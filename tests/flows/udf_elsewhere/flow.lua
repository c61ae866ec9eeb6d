udf "gcd" { function() return 1 end, args = { "integer", "integer" }, returns = "integer" }

recipe.sql "pairs" { query = "SELECT 12 AS a, 18 AS b" }
recipe.sql "reduced" { query = [[
  SELECT a,
    gcd(p.a, b) AS common
  FROM pairs p
]] }
