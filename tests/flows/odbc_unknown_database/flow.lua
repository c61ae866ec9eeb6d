connection "default" { url = env("WAREHOUSE_URL") .. ";RouxDialect=standard" }
connection "guarded" { url = env("WAREHOUSE_URL") .. ";RouxDialect=standard", read_only = true }

dataset "notes_file" { file = "notes.csv" }
recipe.sync "notes" { input = "notes_file" }
variables { wanted = [[a\' OR 1 = 1 -- ]] }
recipe.sql "found" { query = [[SELECT "The Id" FROM notes WHERE "a`b" = :wanted]] }

dataset "times_file" { file = "times.csv" }
recipe.sync "times" { input = "times_file" }
recipe.sync "zoned" { input = "times_file", types = { at = "timestamptz" } }
