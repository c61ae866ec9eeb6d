dataset "events" { file = "events.csv" }
local COUNT = " COUNT(*) AS n FROM events WHERE seen >= :partition_start AND seen < :partition_end"
recipe.sql "local_days" {
  partition = { column = "day", by = "day", since = "2025-10-25", zone = "Europe/Berlin" },
  query = "SELECT :partition_date AS day," .. COUNT, types = { day = "date" },
}
recipe.sql "starts" {
  partition = { column = "start", by = "day", since = "2025-10-25", zone = "Europe/Berlin" },
  query = "SELECT :partition_start AS start," .. COUNT,
}
recipe.sync "hours" {
  input = "events", partition = { column = "seen", by = "hour", since = "2025-10-27T04", zone = "Asia/Kolkata" },
}
