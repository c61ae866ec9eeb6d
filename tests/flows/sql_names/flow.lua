variables { n = -3, text = "it's :n", half = 0.5 }
dataset "raw" { file = "orders.csv" }
dataset "orders" { table = "Order Book" }
recipe.sync "orders" { input = "raw" }
recipe.sql "lim" { query = "select 3 as n -- checked" }

recipe.sql "counted" { query = [[
  with recursive c(i) as (select 1 union all select i+1 from c, lim where i < n)
  select sum(i) as total from c; -- end
]] }
recipe.sql "shadowed" { query = [[
  WITH orders AS (SELECT * FROM orders WHERE id > 1) SELECT orders.amount FROM orders
]] }
recipe.sql "shadowed_built" { query = [[
  WITH lim AS (SELECT n + 1 AS n FROM lim) SELECT lim.n FROM lim
]] }
recipe.sql "joined" { query = [[
  SELECT SUM(orders.amount * raw.id) AS total FROM (orders JOIN raw ON raw.id = orders.id)
]] }
recipe.sql "decoys" { query = [[
  SELECT 'a:b' AS orders, lim.raw IS DISTINCT FROM orders AS raw /* FROM orders */
  FROM (SELECT 1 AS raw, 1 AS orders) lim WHERE 'FROM orders' <> ''
]], types = { raw = "boolean" } }
recipe.sql "parameters" { query = "SELECT 1-:n AS n, :text AS t, 1 / (:half * 8) AS q" }
