local roux = require "roux"
local executor, again = roux.executor(), roux.dataset "again"

executor:exec_recipe_fragment(again,
  "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 9000) SELECT n FROM c")
executor:exec_recipe_fragment(again, "SELECT 2 * n AS n FROM again")

local seen = 0
for _ in again:iter_rows() do
  if seen == 0 then executor:exec_recipe_fragment(again, "SELECT sum(n) AS total FROM again") end
  seen = seen + 1
end
print(seen, again:schema()[1].name)
