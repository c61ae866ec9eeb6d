local roux = require "roux"
local executor = roux.executor(roux.dataset "requests")
local top = executor:query_to_df "SELECT endpoint FROM requests GROUP BY 1 ORDER BY avg(ms) DESC LIMIT 1"
for _, row in top:rows() do
  executor:exec_recipe_fragment(roux.dataset "slowest",
    executor:format("SELECT count(*) AS n FROM requests WHERE endpoint = %L", row.endpoint))
end
