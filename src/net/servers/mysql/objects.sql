-- Each object of the database: its kind as `DROP` takes it, a space, and its name in SQL.
SELECT CONCAT(IF(table_type IN ('VIEW', 'SEQUENCE'), table_type, 'TABLE'), ' `', REPLACE(table_name, '`', '``'), '`')
    FROM information_schema.tables WHERE table_schema = DATABASE();
SELECT CONCAT(routine_type, ' `', REPLACE(routine_name, '`', '``'), '`')
    FROM information_schema.routines WHERE routine_schema = DATABASE();
SELECT CONCAT('EVENT `', REPLACE(event_name, '`', '``'), '`')
    FROM information_schema.events WHERE event_schema = DATABASE()
