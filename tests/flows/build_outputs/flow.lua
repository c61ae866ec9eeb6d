variables { typed = "id" }

connection "side" { url = "sqlite:side.db" }
connection "locked" { url = "sqlite:side.db", read_only = true }

dataset "raw" { file = "items.csv" }
dataset "export" { file = "out/export.csv" }

recipe.prepare "items" { input = "raw", types = { PRICE = "decimal(6,2)" }, indexes = { "id" } }
recipe.sql "cheap" { query = "SELECT id FROM items WHERE price < 2", write = "view" }
recipe.sql "export" { query = "SELECT i.*, raw.id AS again FROM items i JOIN raw USING (zip) ORDER BY 1 DESC" }
recipe.sync "across" { input = "export", connection = "side" }
recipe.lua "two" {
  inputs = { "items" }, outputs = { "ids", "prices" }, script = "two.lua",
  types = { [vars.typed] = "text" }, indexes = { { "price" } },
}

connection "twin" { url = "sqlite:side.db" }
dataset "there" { connection = "twin" }
recipe.lua "twice" { outputs = { "here", "there" }, connection = "side", script = "two.lua" }

recipe.sql "both" { query = "SELECT * FROM items, across" }
recipe.sql "file_view" { query = "SELECT * FROM raw", write = "view" }
recipe.sql "no_select" { query = "DELETE FROM items" }
recipe.sql "no_write" { query = "SELECT 1 AS n", connection = "locked" }
