local roux = require "roux"
local executor = roux.executor()
executor:exec_recipe_fragment("numbers", "SELECT :n AS n")
if roux.vars.drop then
  executor:execute "DROP TABLE numbers"
end
