local roux = require "roux"
local executor = roux.executor("default")
executor:exec_recipe_fragment(roux.dataset "ids", "SELECT id FROM items")
roux.dataset("prices"):write_with_schema(executor:query_to_df("SELECT price FROM items ORDER BY 1"))
