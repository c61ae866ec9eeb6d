recipe.sql "none" { query = [[
  WITH t AS (SELECT 'a' AS name, 1 AS n WHERE 0)
  SELECT max(name) AS last, count(*) AS n, avg(n) mean, sum(n) * 1.5 AS more, sum(n) || '%' AS label,
         CAST(NULL AS REAL) AS gap, CASE WHEN name = 'a' THEN 1 END AS flag, NULL AS blank
  FROM t GROUP BY name
]] }
