SELECT 'main', 0
