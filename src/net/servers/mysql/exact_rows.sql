-- `mysqldump` rounds a FLOAT to six digits, and MariaDB's writes generated columns, which MySQL will not load. For each
-- table this gives 1 if it has either, its name in SQL, and a query that prints its rows as a dump has them.
SET SESSION group_concat_max_len = 16777216, sql_mode = '';
SELECT CONCAT(MAX(data_type = 'float' OR is_generated), '\t', in_sql, '\t', 'SELECT CONCAT(',
    QUOTE(CONCAT('INSERT INTO ', in_sql, ' (', GROUP_CONCAT(IF(is_generated, NULL, name) ORDER BY place), ') VALUES (')),
    ', CONCAT_WS('','', ',
    GROUP_CONCAT(IF(is_generated, NULL, CONCAT('IF(', name, ' IS NULL, ''NULL'', ', CASE
        WHEN data_type = 'float' THEN CONCAT(name, ' + 0e0')
        WHEN data_type = 'bit' THEN CONCAT(name, ' + 0')
        WHEN data_type REGEXP '^(.*int|decimal|double)$' AND data_type NOT LIKE '%point' THEN name
        WHEN data_type REGEXP 'binary|blob|geom|point|linestring|polygon|vector'
            THEN CONCAT('IF(LENGTH(', name, '), CONCAT(''0x'', HEX(', name, ')), QUOTE(''''))')
        ELSE CONCAT('REPLACE(REPLACE(REPLACE(QUOTE(CONVERT(', name,
            ' USING utf8mb4)), ''\\n'', ''\\\\n''), ''\\r'', ''\\\\r''), ''"'', ''\\\\"'')')
    END, ')')) ORDER BY place),
    '), '');'') FROM ', in_sql)
FROM (
    SELECT CONCAT('`', REPLACE(table_name, '`', '``'), '`') AS in_sql, CONCAT('`', REPLACE(column_name, '`', '``'), '`') AS name,
        ordinal_position AS place, CONVERT(data_type USING utf8mb4) AS data_type,
        extra REGEXP '(VIRTUAL|STORED) GENERATED' AS is_generated
    FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name IN (
        SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE')
) AS all_columns
GROUP BY BINARY in_sql, in_sql
