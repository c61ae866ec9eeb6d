local executor = require("roux").executor()
local endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n FROM c) SELECT count(*) FROM c"

while true do pcall(executor.query_value, executor, endless) end
