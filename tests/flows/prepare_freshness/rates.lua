return { extra = 1000 }
