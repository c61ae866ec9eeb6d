local roux = require "roux"
local executor = roux.executor(roux.dataset "sales")
executor:query_to_df [[
  SELECT shop,
         amont
  FROM sales]]
