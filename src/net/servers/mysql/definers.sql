-- The owner of each object that has one, as a dump spells it.
SELECT CONCAT('DEFINER=`', SUBSTRING_INDEX(definer, '@', 1), '`@`', SUBSTRING_INDEX(definer, '@', -1), '`') FROM (
    SELECT CAST(definer AS CHAR) AS definer FROM information_schema.views WHERE table_schema = DATABASE()
    UNION SELECT CAST(definer AS CHAR) FROM information_schema.triggers WHERE trigger_schema = DATABASE()
    UNION SELECT CAST(definer AS CHAR) FROM information_schema.routines WHERE routine_schema = DATABASE()
    UNION SELECT CAST(definer AS CHAR) FROM information_schema.events WHERE event_schema = DATABASE()
) AS all_definers
