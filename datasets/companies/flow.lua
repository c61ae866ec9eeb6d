-- The top three companies by revenue each day, in a notebook that is also part of the pipeline.

variables { places = 3 }

recipe.lua "sales" {
  description = "Made-up sales for the last two weeks",
  script = "sales.lua",
}

recipe.notebook "leaders" {
  notebook = "leaders.md",
  outputs = { "top_companies" },
}

schedule "morning" { cron = "0 6 * * *", build = { "leaders" } }

role "analyst" { read = { "sales" } }
role "intern" { read = { sales = { "day", "company" } } }
