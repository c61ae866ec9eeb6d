connection "logs" { url = "events:store" }
dataset "requests" { connection = "logs", table = "requests" }

local DAILY = [[
  SELECT date_trunc('day', time) AS day, count(*) AS n, max(ok) AS any_ok FROM requests GROUP BY 1
]]
recipe.sql "daily" { query = DAILY }
recipe.sql "by_day" {
  query = DAILY, write = "partition", partition = { column = "day", by = "day", start = "2026-01-14" },
}
recipe.sql "copied" { query = "SELECT time, ms FROM requests", write = "append", cursor = "time" }
recipe.sql "none" { query = "SELECT time, ok, ms / 2.0 AS half, tags FROM requests WHERE ms < 0" }
recipe.pivot "by_country" { input = "requests", rows = { "endpoint" }, on = "country", cells = { n = "count(*)" } }
recipe.lua "slowest" {
  inputs = { "requests" },
  run = function()
    local rows = roux.executor():query_to_df "SELECT endpoint, max(ms) AS ms FROM requests GROUP BY 1"
    roux.dataset("slowest"):write(rows)
  end,
}
