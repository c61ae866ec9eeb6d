for _, name in ipairs { "late", "codes", "odd_names", "long_names" } do
  dataset(name .. "_file") { file = name .. ".csv" }
  recipe.prepare(name) { input = name .. "_file" }
end
