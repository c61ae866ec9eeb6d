local roux = require "roux"

local rows = {}
for name, value in pairs(roux.vars) do rows[#rows + 1] = { name = name, value = value } end
roux.dataset("settings"):write_with_schema(roux.frame(rows))
