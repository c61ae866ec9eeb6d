return { bonus = 100 }
