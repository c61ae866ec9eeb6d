require("roux").executor():exec_recipe_fragment("scripted", "SELECT current_timestamp AS at")
