-- The rows of `survey::Row`, and then for each catalogue a number that changes with any of its rows.
SELECT json_build_object('server', system_identifier::text) FROM pg_control_system();
SELECT json_build_object('creation', format('ENCODING %L LC_COLLATE %L LC_CTYPE %L OWNER %I',
        pg_encoding_to_char(encoding), datcollate, datctype, pg_get_userbyid(datdba))
    || CASE WHEN to_jsonb(d) ->> 'datlocprovider' = 'i' THEN format(' LOCALE_PROVIDER icu ICU_LOCALE %L',
        coalesce(to_jsonb(d) ->> 'datlocale', to_jsonb(d) ->> 'daticulocale')) ELSE '' END)
    FROM pg_database d WHERE datname = current_database();
WITH tables AS (
    SELECT c.oid, format('%I.%I', nspname, relname) AS in_sql, reltuples,
        CASE nspname WHEN 'public' THEN '' ELSE nspname || '.' END || relname AS name
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind = 'r' AND nspname !~ '^(pg_|information_schema$)'
        AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'))
SELECT listed FROM (
    SELECT in_sql, 0 AS place, json_build_object('table', json_build_array(
        in_sql, name, greatest(reltuples, 0)::bigint, coalesce(pg_table_size(oid), 0))) AS listed FROM tables
    UNION ALL
    SELECT in_sql, attnum, json_build_object('column', json_build_array(in_sql, attname))
    FROM tables JOIN pg_attribute ON attrelid = tables.oid AND attnum > 0 AND NOT attisdropped
) AS both_kinds ORDER BY in_sql, place;
SELECT count(*) || ' ' || sum(version::text::bigint) FROM (
    SELECT xmin FROM pg_class UNION ALL SELECT xmin FROM pg_attribute UNION ALL SELECT xmin FROM pg_attrdef
    UNION ALL SELECT xmin FROM pg_constraint UNION ALL SELECT xmin FROM pg_namespace UNION ALL SELECT xmin FROM pg_type
    UNION ALL SELECT xmin FROM pg_enum UNION ALL SELECT xmin FROM pg_proc UNION ALL SELECT xmin FROM pg_trigger
    UNION ALL SELECT xmin FROM pg_rewrite UNION ALL SELECT xmin FROM pg_policy UNION ALL SELECT xmin FROM pg_description
    UNION ALL SELECT xmin FROM pg_extension UNION ALL SELECT xmin FROM pg_sequence
    UNION ALL SELECT xmin FROM pg_largeobject_metadata
) AS catalogues (version)
