CREATE TABLE "review_comments" (
    "id" TEXT NOT NULL,
    "session_id" TEXT NOT NULL,
    "body" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "sent" BOOLEAN NOT NULL DEFAULT false,
    "memory_id" TEXT,

    CONSTRAINT "review_comments_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "index_cursors" (
    "session_id" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,

    CONSTRAINT "index_cursors_pkey" PRIMARY KEY ("session_id")
);

CREATE TABLE "search_entries" (
    "id" BIGSERIAL NOT NULL,
    "session_id" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "passage" INTEGER NOT NULL,
    "agent_id" TEXT,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "words" tsvector NOT NULL,

    CONSTRAINT "search_entries_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "work_usage" (
    "session_id" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "agent_id" TEXT NOT NULL,
    "model" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "tool_ms" INTEGER NOT NULL,
    "failed_call" BOOLEAN NOT NULL,
    "failed_agent" BOOLEAN NOT NULL,

    CONSTRAINT "work_usage_pkey" PRIMARY KEY ("session_id","seq")
);

CREATE INDEX "review_comments_session_id_idx" ON "review_comments"("session_id");

-- Every search reads the whole list of pending entries, so it is kept short (in kB).
CREATE INDEX "search_entries_words_idx" ON "search_entries" USING GIN ("words") WITH (gin_pending_list_limit = 1024);

CREATE INDEX "search_entries_at_id_idx" ON "search_entries"("at", "id");

CREATE INDEX "search_entries_session_id_idx" ON "search_entries"("session_id");

CREATE INDEX "work_usage_at_idx" ON "work_usage"("at");

-- A foreign key would check and share-lock the session's row, which every step updates, for each indexed passage.
CREATE FUNCTION "forget_review_rows"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM "review_comments" WHERE "session_id" = OLD."id";
    DELETE FROM "index_cursors" WHERE "session_id" = OLD."id";
    DELETE FROM "search_entries" WHERE "session_id" = OLD."id";
    DELETE FROM "work_usage" WHERE "session_id" = OLD."id";
    RETURN OLD;
END
$$;

CREATE TRIGGER "forget_review_rows" AFTER DELETE ON "sessions" FOR EACH ROW EXECUTE FUNCTION "forget_review_rows"();
