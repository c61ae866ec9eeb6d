dataset "a" { file = "a.csv" }
variables { back = 2, unit = "none", type = "date" }
recipe.sync "b" { input = "a", types = { day = vars.type }, write = "merge", key = "id", cursor = "day",
                  lookback = vars.unit == "none" and vars.back or vars.back .. vars.unit }
