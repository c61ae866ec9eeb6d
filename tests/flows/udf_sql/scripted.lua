local roux = require "roux"
local executor = roux.executor(roux.dataset "sales")
executor:exec_recipe_fragment(roux.dataset "scripted", "SELECT max(hops(id)) AS most FROM sales")
