-- Drops all that a dump will make again. Extensions stay, since only a superuser may be able to bring one back, and a
-- running application remembers their types by number. So do the schemas that hold one, and `public`.
DO $hookgate$
DECLARE
    statement text;
BEGIN
    FOREACH statement IN ARRAY ARRAY(
        SELECT format('DROP %s IF EXISTS %s CASCADE', replace(it.type, 'statistics object', 'statistics'), it.identity)
        FROM (
            SELECT classid, objid FROM pg_depend JOIN pg_namespace n ON n.oid = refobjid
            WHERE refclassid = 'pg_namespace'::regclass AND nspname !~ '^(pg_|information_schema$)'
                AND classid::regclass::text NOT IN ('pg_extension', 'pg_default_acl', 'pg_publication_namespace')
            UNION SELECT tableoid, oid FROM pg_event_trigger
            UNION SELECT tableoid, oid FROM pg_publication
            UNION SELECT tableoid, oid FROM pg_foreign_server
        ) AS own, pg_identify_object(classid, objid, 0) AS it
        WHERE NOT EXISTS (SELECT FROM pg_depend part
            WHERE (part.classid, part.objid, part.objsubid) = (own.classid, own.objid, 0) AND deptype IN ('e', 'i')
                AND (part.refclassid, part.refobjid) != (own.classid, own.objid))
        ORDER BY it.type != 'event trigger', it.type != 'table', objid
    ) LOOP
        EXECUTE statement;
    END LOOP;
    -- Default privileges would apply to each object that is made again, so they go back to the built-in ones. The dump
    -- sets them after its objects.
    FOREACH statement IN ARRAY ARRAY(
        WITH defaults AS (
            SELECT *, format('ALTER DEFAULT PRIVILEGES FOR ROLE %s %s', defaclrole::regrole,
                    'IN SCHEMA ' || nullif(defaclnamespace, 0)::regnamespace) AS altering,
                CASE defaclobjtype WHEN 'r' THEN 'TABLES' WHEN 'S' THEN 'SEQUENCES' WHEN 'f' THEN 'FUNCTIONS'
                    WHEN 'T' THEN 'TYPES' WHEN 'n' THEN 'SCHEMAS' ELSE 'LARGE OBJECTS' END AS objects
            FROM pg_default_acl)
        SELECT change FROM (
            SELECT 1, format('%s REVOKE ALL ON %s FROM %s', altering, objects,
                coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC')) FROM defaults, aclexplode(defaclacl)
            UNION SELECT 2, format('%s GRANT ALL ON %s TO %s%s', altering, objects, defaclrole::regrole,
                CASE WHEN defaclobjtype IN ('f', 'T') THEN ', PUBLIC' END) FROM defaults WHERE defaclnamespace = 0
        ) AS changes (place, change) ORDER BY place
    ) || ARRAY(
        SELECT format('DROP EXTENSION IF EXISTS %I', extname) FROM pg_extension
        WHERE extname != 'plpgsql' AND quote_ident(extname) != ALL (
            string_to_array(current_setting('hookgate.extensions'), ' '))
        ORDER BY oid DESC
    ) || ARRAY(
        SELECT format('DROP SCHEMA %I', nspname) FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$|public$)'
    ) LOOP
        BEGIN
            EXECUTE statement;
        EXCEPTION WHEN insufficient_privilege OR dependent_objects_still_exist THEN NULL;
        END;
    END LOOP;
    PERFORM lo_unlink(oid) FROM pg_largeobject_metadata;
    IF to_regnamespace('public') IS NULL THEN
        CREATE SCHEMA public;
    END IF;
END $hookgate$;
