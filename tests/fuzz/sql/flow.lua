-- A connection in each dialect. None is ever opened.
connection "default" { url = "sqlite::memory:" }
connection "pg" { url = "postgresql:///unused" }
connection "maria" { url = "odbc:Driver={MariaDB Unicode}" }
connection "other" { url = "odbc:DSN=unused" }
connection "trino" { url = "trino://nobody@unused.invalid/lake/main" }

dataset "sales" { connection = "pg", table = "sales" }
dataset "stock" { connection = "maria", table = "stock" }
dataset "visits" { connection = "trino", table = "visits" }
dataset "prices" { file = "prices.csv" }
