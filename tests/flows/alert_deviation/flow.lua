connection "live" { url = "events:store" }
dataset "t" { connection = "live" }

local query = "SELECT sum(n) FROM t WHERE time >= :from AND time < :to"
alert "recent" { query = query, every = "1h", deviation = 3, past = 4, missing = 0 }
alert "daily" { query = query, every = "1h", deviation = 3, season = "1d", direction = "down" }
