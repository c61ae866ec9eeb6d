SELECT shop, amount FROM sales WHERE amount >= :least
