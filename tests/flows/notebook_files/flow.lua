variables { least = 10, company = "it's" }

recipe.sql "sales" { query = [[
  SELECT '2026-01-14' AS day, 'north' AS company, 30 AS sale
  UNION ALL SELECT '2026-01-15', 'north', 5
  UNION ALL SELECT '2026-01-15', 'it''s', 20
  UNION ALL SELECT '2026-01-01', 'south', 70
]] }
