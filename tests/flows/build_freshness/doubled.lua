local roux = require "roux"
roux.executor("default"):exec_recipe_fragment(roux.dataset "doubled",
  "SELECT amount * :factor AS amount FROM big", { factor = require "factor" })
