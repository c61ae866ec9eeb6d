local roux = require "roux"
local executor = roux.executor()

local total = executor:query_value [[
  SELECT
    SUM(amuont)
  FROM sales]]
print(total)
