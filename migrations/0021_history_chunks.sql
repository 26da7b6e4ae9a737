SET LOCAL lock_timeout = '2s';

-- The digests of the chunks that were taken out of `document`, in order, and by how much they lengthen it.
ALTER TABLE history ADD COLUMN chunks bytea[], ADD COLUMN chunk_bytes bigint;
