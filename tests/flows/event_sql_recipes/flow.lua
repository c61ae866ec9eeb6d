connection "logs" { url = "events:store" }
dataset "log_file" { file = "requests.jsonl" }
dataset "requests" { connection = "logs" }
recipe.events "requests" { input = "log_file" }

local DAILY = [[
  SELECT date_trunc('day', time) AS day, count(*) AS n, max(ok) AS any_ok FROM requests GROUP BY 1
]]
recipe.sql "daily" { query = DAILY }
recipe.sql "by_day" { query = DAILY, partition = { column = "day", by = "day", since = "2026-01-14" } }
recipe.sql "copied" { query = "SELECT time, ms FROM requests", write = "append", cursor = "time" }
recipe.sql "nothing" { query = "SELECT time, ok, ms / 2.0 AS half, tags FROM requests WHERE ms < 0" }
recipe.sql "recent" { query = "SELECT count(*) AS n FROM requests WHERE time > now() - INTERVAL '1 day'" }
recipe.sync "synced" { input = "requests" }

recipe.pivot "by_country" {
  input = "requests", rows = { "endpoint" }, on = "country",
  cells = { "COUNT(*) AS n", "AVG(ms) AS ms" }, fill = 0,
}

recipe.prepare "prepared" { input = "requests", steps = {
  step.select { "time", "endpoint", "ms" },
  step.upper "endpoint",
  step.formula { slow = "ms > 500" },
} }

recipe.lua "slowest" { inputs = { "requests" }, script = "slowest.lua" }
