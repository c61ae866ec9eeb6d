variables { name = "held" }
connection "live" { url = "events:store" }
dataset "t" { connection = "live" }

local WINDOW = " FROM t WHERE time >= :from AND time < :to"
local alerts = {
  held = { query = "SELECT max(n)" .. WINDOW, above = 10, for_at_least = "2m" },
  hosts = { query = "SELECT host, sum(n)" .. WINDOW .. " GROUP BY 1", above = 10 },
  silent = { query = "SELECT host, count(*)" .. WINDOW .. " GROUP BY 1", below = 1, missing = 0, delay = "1m" },
  partial = { query = "SELECT host, sum(n) FROM t GROUP BY 1", above = 10, below = 1 },
}
local options = alerts[vars.name]
options.notify = { command = { "sh", "-c", "test ! -e down && cat >>told" } }
options.on_failure = { command = { "sh", "-c", "cat >>told" } }
alert(vars.name)(options)
