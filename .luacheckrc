std = "lua54"
max_line_length = 120

-- What Roux gives a flow.lua.
stds.flow = {
  read_globals = {
    "alert", "check", "connection", "dataset", "env", "history", "recipe", "role", "schedule",
    "step", "udf", "variables", "vars",
  },
}
files["**/flow.lua"] = { std = "+flow" }

-- Annotations define globals, and functions without bodies, for others to use.
files["sdk/lua"] = { std = "none", allow_defined_top = true, unused_args = false, ignore = { "131", "241" } }
