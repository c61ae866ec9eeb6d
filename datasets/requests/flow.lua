-- A day of made-up web requests in an event table, with an incident to find.

connection "live" { url = "events:events" }

dataset "access_log" { file = "logs/access.jsonl" }

recipe.lua "access_log" {
  description = "Makes up the log",
  script = "make_log.lua",
}

recipe.events "requests" { input = "access_log", connection = "live" }

recipe.sql "hourly" {
  description = "A roll-up in the warehouse, weighted by each event's sample rate",
  query = [[
    SELECT time_bucket(INTERVAL '1 hour', time) AS hour, count(*) AS requests,
           count(*) FILTER (WHERE status >= 500) AS errors, percentile(latency_ms, 0.99) AS p99_ms
    FROM requests GROUP BY 1]],
}

alert "errors" {
  description = "A host fails far more than it did in the last hour",
  query = [[
    SELECT host, count(*) FILTER (WHERE status >= 500) AS errors
    FROM requests WHERE time >= :from AND time < :to GROUP BY host]],
  every = "1m", window = "10m", deviation = 4, past = 6, direction = "up",
  -- To be told, add: notify = { url = env "PAGER_URL" },
}
