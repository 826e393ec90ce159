-- Words of nine characters or more have longer keys, so the indexer reads the logs again. A recount replaces the last.
LOCK TABLE "sessions", "log_cursors";
DELETE FROM "log_cursors" WHERE "follower" = 'index';
TRUNCATE "search_entries", "work_usage";
UPDATE "sessions" SET "indexed" = false WHERE "indexed";
