local roux = require "roux"

roux.dataset("stamp"):write_with_schema(roux.frame { { at = roux.now() } })
