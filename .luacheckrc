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
