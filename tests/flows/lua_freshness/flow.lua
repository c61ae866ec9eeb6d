variables { days = 1, unread = 1 }

recipe.lua "deadline" { script = "deadline.lua" }
recipe.lua "settings" { script = "settings.lua" }
recipe.lua "stamp" { script = "stamp.lua" }
