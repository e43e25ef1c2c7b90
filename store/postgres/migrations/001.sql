-- Format 1. A released migration never changes: add the next file instead.
--
-- Each change is one call of a function here, so that no node holds a lock
-- between two messages, and a stalled one holds up nobody.

CREATE TABLE hubbub_format (format integer NOT NULL);
INSERT INTO hubbub_format VALUES (0);

CREATE SEQUENCE hubbub_version;

CREATE TABLE hubbub_record (
    key     bytea PRIMARY KEY,
    value   bytea NOT NULL,
    version bigint NOT NULL,
    changed timestamptz NOT NULL
);

CREATE TABLE hubbub_lease (
    epoch   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    holder  text NOT NULL,
    expires timestamptz NOT NULL
);

-- The last commit of each of a node's slots. It tells a node whose reply was
-- lost that the commit went through.
CREATE TABLE hubbub_receipt (
    epoch  bigint REFERENCES hubbub_lease ON DELETE CASCADE,
    slot   integer,
    serial bigint NOT NULL,
    PRIMARY KEY (epoch, slot)
);

-- This row says whether a job exists and who has it. River carries it to a
-- node, as a ticket that may be lost or doubled without harm.
CREATE TABLE hubbub_job (
    id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind   text NOT NULL,
    key    bytea NOT NULL,
    due    timestamptz NOT NULL,       -- while it runs: infinity, until it is woken
    calls  integer NOT NULL DEFAULT 0, -- begun since the last that ended well
    epoch  bigint,                     -- the lease under which it runs
    ticket bigint,                     -- in river_job
    UNIQUE (kind, key)
);
CREATE INDEX ON hubbub_job (due) WHERE epoch IS NULL;
CREATE INDEX ON hubbub_job (epoch) WHERE epoch IS NOT NULL;

-- Jobs come and go at a rate that has nothing to do with how many wait.
ALTER TABLE hubbub_job SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
ALTER TABLE river_job SET (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

-- hubbub_fence fails unless the lease holds, and keeps it from being reaped
-- until this transaction ends.
CREATE FUNCTION hubbub_fence(lease bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM hubbub_lease WHERE epoch = lease AND expires > clock_timestamp() FOR KEY SHARE;
    IF NOT FOUND THEN
        RAISE 'lease % has ended', lease USING ERRCODE = 'HB001';
    END IF;
END $$;

-- hubbub_ticket replaces a job's ticket with one for its due time. It is
-- "available" even if that is later: River's "scheduled" can run seconds late.
-- River's fetch reads past every such ticket, so a job that is far off gets none until hubbub_reap finds it near.
CREATE FUNCTION hubbub_ticket(job hubbub_job) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF job.ticket IS NOT NULL THEN
        DELETE FROM river_job WHERE id = (
            SELECT id FROM river_job WHERE id = job.ticket AND state = 'available' FOR UPDATE SKIP LOCKED);
    END IF;
    IF job.due > clock_timestamp() + interval '10 seconds' THEN
        UPDATE hubbub_job SET ticket = NULL WHERE id = job.id AND ticket IS NOT NULL;
        RETURN;
    END IF;
    INSERT INTO river_job (kind, queue, args, state, scheduled_at, max_attempts)
    VALUES ('hubbub', job.kind, jsonb_build_object('job', job.id), 'available', job.due, 1)
    RETURNING id INTO job.ticket;
    UPDATE hubbub_job SET ticket = job.ticket WHERE id = job.id;
    IF job.due <= clock_timestamp() THEN
        PERFORM pg_notify(current_schema() || '.river_insert', json_build_object('queue', job.kind)::text);
    END IF;
END $$;

-- hubbub_commit applies a batch, or returns false for a conflict. A null value deletes.
CREATE FUNCTION hubbub_commit(
    lease bigint, own_slot integer, own_serial bigint, key_locks bigint[],
    expect_keys bytea[], expect_versions bigint[], write_keys bytea[], write_values bytea[],
    count_keys bytea[], ceilings integer[], wake_kinds text[], wake_keys bytea[], wake_delays interval[]
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    all_keys CONSTANT integer := 1752523362; -- "hubb"
    new_version bigint := nextval('hubbub_version');
    counted integer;
    job hubbub_job;
BEGIN
    -- Advisory locks, as a row lock cannot hold a key that is absent. A large
    -- batch would overflow PostgreSQL's table of them, so it locks all keys at once.
    IF cardinality(key_locks) > 64 THEN
        PERFORM pg_advisory_xact_lock(all_keys, 0);
    ELSE
        PERFORM pg_advisory_xact_lock_shared(all_keys, 0);
        PERFORM pg_advisory_xact_lock(l) FROM unnest(key_locks) l;
    END IF;
    PERFORM hubbub_fence(lease);
    IF EXISTS (SELECT FROM hubbub_receipt WHERE epoch = lease AND slot = own_slot AND serial >= own_serial) THEN
        RETURN true;
    END IF;

    IF EXISTS (
        SELECT FROM unnest(expect_keys, expect_versions) e (key, version)
        WHERE e.version <> coalesce((SELECT r.version FROM hubbub_record r WHERE r.key = e.key), 0)
    ) THEN
        RETURN false;
    END IF;
    FOR i IN 1..coalesce(cardinality(count_keys), 0) LOOP
        counted := coalesce((SELECT encode(value, 'escape')::integer FROM hubbub_record WHERE key = count_keys[i]), 0);
        IF counted >= ceilings[i] THEN
            RETURN false;
        END IF;
        write_keys := write_keys || count_keys[i];
        write_values := write_values || decode((counted + 1)::text, 'escape');
    END LOOP;

    DELETE FROM hubbub_record WHERE key = ANY (ARRAY(
        SELECT w.key FROM unnest(write_keys, write_values) w (key, value) WHERE w.value IS NULL));
    INSERT INTO hubbub_record
    SELECT w.key, w.value, new_version, now() FROM unnest(write_keys, write_values) w (key, value) WHERE w.value IS NOT NULL
    ON CONFLICT (key) DO UPDATE SET value = excluded.value, version = excluded.version, changed = excluded.changed;

    -- Even a wake that changes nothing locks the job, so its next call sees this commit.
    FOR i IN 1..coalesce(cardinality(wake_keys), 0) LOOP
        INSERT INTO hubbub_job AS j (kind, key, due) VALUES (wake_kinds[i], wake_keys[i], now() + wake_delays[i])
        ON CONFLICT (kind, key) DO UPDATE SET due = excluded.due WHERE excluded.due < j.due
        RETURNING * INTO job;
        IF FOUND AND job.epoch IS NULL THEN
            PERFORM hubbub_ticket(job);
        END IF;
    END LOOP;

    INSERT INTO hubbub_receipt VALUES (lease, own_slot, own_serial)
    ON CONFLICT (epoch, slot) DO UPDATE SET serial = excluded.serial;
    RETURN true;
END $$;

-- hubbub_claim takes a job that is free and due. Called again with the same
-- ticket, it gives the same answer.
CREATE FUNCTION hubbub_claim(lease bigint, job_id bigint, own_ticket bigint) RETURNS SETOF hubbub_job LANGUAGE plpgsql AS $$
BEGIN
    PERFORM hubbub_fence(lease);
    UPDATE hubbub_job SET epoch = lease, ticket = own_ticket, due = 'infinity', calls = calls + 1
    WHERE id = job_id AND epoch IS NULL AND due <= clock_timestamp();
    RETURN QUERY SELECT * FROM hubbub_job WHERE id = job_id AND epoch = lease AND ticket = own_ticket;
END $$;

-- hubbub_release ends a call. The job goes if it has no next call and was not woken.
CREATE FUNCTION hubbub_release(lease bigint, job_id bigint, own_ticket bigint, again interval, failed boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    job hubbub_job;
BEGIN
    PERFORM hubbub_fence(lease);
    DELETE FROM hubbub_job WHERE id = job_id AND epoch = lease AND ticket = own_ticket AND again IS NULL AND due = 'infinity';
    UPDATE hubbub_job SET epoch = NULL, ticket = NULL, due = least(due, now() + again), calls = CASE WHEN failed THEN calls ELSE 0 END
    WHERE id = job_id AND epoch = lease AND ticket = own_ticket
    RETURNING * INTO job;
    IF FOUND THEN
        PERFORM hubbub_ticket(job);
    END IF;
END $$;

-- hubbub_reap frees the jobs of leases that have ended, and issues the tickets that are lost or now needed.
CREATE FUNCTION hubbub_reap() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    ended bigint;
    job hubbub_job;
BEGIN
    IF NOT pg_try_advisory_xact_lock(1752523362, 1) THEN
        RETURN;
    END IF;
    FOR ended IN DELETE FROM hubbub_lease WHERE expires <= clock_timestamp() RETURNING epoch LOOP
        FOR job IN UPDATE hubbub_job SET epoch = NULL, ticket = NULL, due = now() WHERE epoch = ended RETURNING * LOOP
            PERFORM hubbub_ticket(job);
        END LOOP;
    END LOOP;
    FOR job IN
        SELECT * FROM hubbub_job j
        WHERE epoch IS NULL AND due < now() + interval '5 seconds' AND (ticket IS NULL
            OR due < now() - interval '1 second' AND (SELECT state FROM river_job WHERE id = j.ticket) IS DISTINCT FROM 'available')
        FOR UPDATE SKIP LOCKED
    LOOP
        PERFORM hubbub_ticket(job);
    END LOOP;
    -- River rescues a dead node's tickets by age alone, which would not suit a long step.
    DELETE FROM river_job
    WHERE state = 'running' AND attempted_at < now() - interval '1 minute'
        AND id NOT IN (SELECT ticket FROM hubbub_job WHERE epoch IS NOT NULL);
END $$;
