variables { least = 1 }

recipe.notebook "daily" { notebook = "daily.md" }

schedule "nightly" { cron = "@daily", build = { "daily" } }
