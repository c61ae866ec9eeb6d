-- The caret allows for 'größer' and the like.
SELECT 'größer' AS word, amount
FROM sales WHERE 'größer' <> shop AND AND amount > 1
