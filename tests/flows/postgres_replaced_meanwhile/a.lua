local roux = require "roux"
local executor = roux.executor "default"
executor:exec_recipe_fragment(roux.dataset "a", "SELECT 1 AS n")
if roux.vars.intrude then
  executor:execute "DO $$ BEGIN DROP TABLE a; CREATE TABLE a AS SELECT 9 AS n; END $$"
end
