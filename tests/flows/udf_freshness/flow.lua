variables { rate = 2, step = 1 }
require "rules"
local stride = vars.step

udf "scale" { source = "scale.c", args = { "integer" }, returns = "integer", description = "tenfold" }
udf "advance" { function(n) return n + stride end, args = { "integer" }, returns = "integer" }
udf "rated" { function(n) return n * vars.rate end, args = { "integer" }, returns = "integer" }
udf "reward" { function(n) return n + require("rules").bonus end, args = { "integer" }, returns = "integer" }
udf "is_bad" { function(n) return n < 0 end, args = { "integer" }, returns = "boolean" }

recipe.sql "scaled" { query = "SELECT scale(1) AS n" }
recipe.sql "advanced" { query = "SELECT advance(1) AS n" }
recipe.sql "by_rate" { query = "SELECT rated(1) AS n" }
recipe.sql "rewarded" { query = "SELECT reward(1) AS n" }
recipe.sql "checked" { query = "SELECT 1 AS n", checks = { check.sql "SELECT * FROM checked WHERE is_bad(n)" } }

dataset "clicks" { file = "clicks.csv" }
recipe.sql "merged" { query = "SELECT id, advance(id) AS n FROM clicks", write = "merge", key = "id", cursor = "id" }
