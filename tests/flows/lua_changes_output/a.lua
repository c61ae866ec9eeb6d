local roux = require "roux"
local executor = roux.executor "default"
executor:exec_recipe_fragment(roux.dataset "a", "SELECT 1 AS n, 2 AS spare")
executor:execute "INSERT INTO a VALUES (2, 0), (3, 0), (4, 0)"
executor:query_to_df "DELETE FROM a WHERE n = 1 RETURNING n"
executor:execute "ALTER TABLE a DROP COLUMN spare"
