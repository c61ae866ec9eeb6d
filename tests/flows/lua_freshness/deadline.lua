local roux = require "roux"
local save = require "save"

save("deadline", { day = roux.date.add(roux.today(), roux.vars.days) })
