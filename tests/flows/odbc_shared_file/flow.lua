connection "typo" { url = "odbc:Driver={SQLite3};Database=typo.db", read_only = true }
recipe.sql "one" { query = "SELECT '2026-01-02' AS day", types = { day = "date" } }
recipe.sync "daily" { input = "one", partition = { column = "day", by = "day", since = "2025-12-01" } }
for i = 1, 30 do
  recipe.sync("copy_" .. i) { input = "one" }
end
