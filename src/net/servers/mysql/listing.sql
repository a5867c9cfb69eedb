-- The rows of `survey::Row`, and then the definitions of all other objects, as checksums.
SET SESSION lock_wait_timeout = 1 /*!80003 , information_schema_stats_expiry = 0 */;
SELECT JSON_OBJECT('server', CONCAT_WS(' ', @@hostname, @@datadir /*!80003 , @@server_uuid */));
SELECT JSON_OBJECT('creation', CONCAT('CHARACTER SET ', @@character_set_database, ' COLLATE ', @@collation_database));
SELECT JSON_OBJECT('option', '--events') FROM information_schema.events WHERE event_schema = DATABASE() LIMIT 1;
SELECT JSON_OBJECT('option', '--dump-history') FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_type = 'SYSTEM VERSIONED' LIMIT 1;
-- A view whose table has gone cannot be dumped. MySQL gives it another comment, and MariaDB no columns.
SELECT JSON_OBJECT('option', CONCAT('--ignore-table=', table_schema, '.', table_name)) FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_type = 'VIEW' AND (table_comment != 'VIEW'
        OR table_name NOT IN (SELECT table_name FROM information_schema.columns WHERE table_schema = DATABASE()));
SELECT JSON_OBJECT('table', JSON_ARRAY(CONCAT('`', REPLACE(table_name, '`', '``'), '`'), table_name,
        CAST(COALESCE(table_rows, 0) AS SIGNED), CAST(COALESCE(data_length, 0) AS SIGNED)))
    FROM information_schema.tables
    WHERE table_schema = DATABASE() AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
        AND LEFT(table_name, 10) != '_hookgate_'
    ORDER BY table_name;
SELECT JSON_OBJECT('column', JSON_ARRAY(CONCAT('`', REPLACE(table_name, '`', '``'), '`'), column_name))
    FROM information_schema.columns WHERE table_schema = DATABASE() ORDER BY table_name, ordinal_position;
SELECT SUM(CRC32(JSON_ARRAY(table_name, column_name, column_type, is_nullable, column_default, collation_name, extra)))
    FROM information_schema.columns WHERE table_schema = DATABASE();
SELECT SUM(CRC32(JSON_ARRAY(table_name, index_name, seq_in_index, column_name, non_unique)))
    FROM information_schema.statistics WHERE table_schema = DATABASE();
SELECT SUM(CRC32(JSON_ARRAY(table_name, constraint_name)))
    FROM information_schema.table_constraints WHERE table_schema = DATABASE();
SELECT SUM(CRC32(view_definition)) FROM information_schema.views WHERE table_schema = DATABASE();
SELECT SUM(CRC32(JSON_ARRAY(trigger_name, created))) FROM information_schema.triggers WHERE trigger_schema = DATABASE();
SELECT SUM(CRC32(JSON_ARRAY(routine_name, last_altered)))
    FROM information_schema.routines WHERE routine_schema = DATABASE();
SELECT SUM(CRC32(JSON_ARRAY(event_name, last_altered))) FROM information_schema.events WHERE event_schema = DATABASE()
