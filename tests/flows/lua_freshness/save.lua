local roux = require "roux"

return function(output, row)
  roux.dataset(output):write_with_schema(roux.frame { row })
end
