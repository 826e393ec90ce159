-- CreateTable
CREATE TABLE "repositories" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "github" TEXT,
    "default_branch" TEXT NOT NULL,
    "settings" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "repositories_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "start_trees" (
    "position" BIGSERIAL NOT NULL,
    "repository_id" TEXT NOT NULL,
    "commit" TEXT NOT NULL,
    "pack" BYTEA NOT NULL,

    CONSTRAINT "start_trees_pkey" PRIMARY KEY ("position")
);

-- CreateTable
CREATE TABLE "workspace_sources" (
    "hash" TEXT NOT NULL,
    "files" TEXT NOT NULL,

    CONSTRAINT "workspace_sources_pkey" PRIMARY KEY ("hash")
);

-- CreateTable
CREATE TABLE "sessions" (
    "id" TEXT NOT NULL,
    "repository_id" TEXT NOT NULL,
    "view" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "person_id" TEXT,
    "skill" TEXT,
    "review" TEXT,
    "last_seq" INTEGER NOT NULL DEFAULT 0,
    "reserved_for" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "sessions_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "events" (
    "session_id" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "type" TEXT NOT NULL,
    "agent_id" TEXT,
    "member_id" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "append_id" UUID NOT NULL,
    "body" TEXT NOT NULL,

    CONSTRAINT "events_pkey" PRIMARY KEY ("session_id","seq")
);

-- CreateTable
CREATE TABLE "agents" (
    "session_id" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "spawned_seq" INTEGER NOT NULL,
    "role" TEXT,
    "view" TEXT NOT NULL,
    "ready_since" TIMESTAMPTZ(3),
    "worker_id" TEXT,
    "fence" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "agents_pkey" PRIMARY KEY ("session_id","id")
);

-- CreateTable
CREATE TABLE "unread" (
    "session_id" TEXT NOT NULL,
    "agent_id" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,

    CONSTRAINT "unread_pkey" PRIMARY KEY ("session_id","agent_id","seq")
);

-- CreateTable
CREATE TABLE "tasks" (
    "session_id" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "view" TEXT NOT NULL,

    CONSTRAINT "tasks_pkey" PRIMARY KEY ("session_id","id")
);

-- CreateTable
CREATE TABLE "approvals" (
    "session_id" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "open" BOOLEAN NOT NULL,
    "view" TEXT NOT NULL,

    CONSTRAINT "approvals_pkey" PRIMARY KEY ("session_id","id")
);

-- CreateTable
CREATE TABLE "packs" (
    "position" BIGSERIAL NOT NULL,
    "session_id" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "commit" TEXT NOT NULL,
    "pack" BYTEA NOT NULL,

    CONSTRAINT "packs_pkey" PRIMARY KEY ("position")
);

-- CreateTable
CREATE TABLE "images" (
    "session_id" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "media_type" TEXT NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "images_pkey" PRIMARY KEY ("session_id","id")
);

-- CreateTable
CREATE TABLE "step_usage" (
    "session_id" TEXT NOT NULL,
    "seq" INTEGER NOT NULL,
    "repository_id" TEXT NOT NULL,
    "agent_id" TEXT NOT NULL,
    "model" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "input" INTEGER NOT NULL,
    "output" INTEGER NOT NULL,
    "cache_read" INTEGER NOT NULL,
    "cache_write" INTEGER NOT NULL,
    "usd" DOUBLE PRECISION,
    "duration_ms" INTEGER NOT NULL,

    CONSTRAINT "step_usage_pkey" PRIMARY KEY ("session_id","seq")
);

-- CreateTable
CREATE TABLE "workers" (
    "id" TEXT NOT NULL,
    "host" TEXT NOT NULL,
    "version" TEXT NOT NULL,
    "backend" TEXT,
    "problem" TEXT,
    "capacity" INTEGER NOT NULL,
    "shared" BOOLEAN NOT NULL,
    "job_pool" TEXT,
    "started_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "seen_at" TIMESTAMPTZ(3) NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "workers_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "settings" (
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "settings_pkey" PRIMARY KEY ("key")
);

-- CreateIndex
CREATE UNIQUE INDEX "repositories_url_key" ON "repositories"("url");

-- CreateIndex
CREATE UNIQUE INDEX "start_trees_repository_id_commit_key" ON "start_trees"("repository_id", "commit");

-- CreateIndex
CREATE INDEX "sessions_created_at_idx" ON "sessions"("created_at");

-- CreateIndex
CREATE INDEX "sessions_repository_id_created_at_idx" ON "sessions"("repository_id", "created_at");

-- CreateIndex
CREATE INDEX "sessions_status_idx" ON "sessions"("status");

-- CreateIndex
CREATE INDEX "events_session_id_member_id_seq_idx" ON "events"("session_id", "member_id", "seq");

-- CreateIndex
CREATE INDEX "agents_ready_since_idx" ON "agents"("ready_since");

-- CreateIndex
CREATE INDEX "agents_worker_id_idx" ON "agents"("worker_id");

-- CreateIndex
CREATE INDEX "approvals_open_idx" ON "approvals"("open");

-- CreateIndex
CREATE INDEX "packs_session_id_position_idx" ON "packs"("session_id", "position");

-- CreateIndex
CREATE INDEX "step_usage_repository_id_at_idx" ON "step_usage"("repository_id", "at");

-- AddForeignKey
ALTER TABLE "start_trees" ADD CONSTRAINT "start_trees_repository_id_fkey" FOREIGN KEY ("repository_id") REFERENCES "repositories"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_repository_id_fkey" FOREIGN KEY ("repository_id") REFERENCES "repositories"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "events" ADD CONSTRAINT "events_session_id_fkey" FOREIGN KEY ("session_id") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "agents" ADD CONSTRAINT "agents_session_id_fkey" FOREIGN KEY ("session_id") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "agents" ADD CONSTRAINT "agents_worker_id_fkey" FOREIGN KEY ("worker_id") REFERENCES "workers"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "unread" ADD CONSTRAINT "unread_session_id_fkey" FOREIGN KEY ("session_id") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "tasks" ADD CONSTRAINT "tasks_session_id_fkey" FOREIGN KEY ("session_id") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "approvals" ADD CONSTRAINT "approvals_session_id_fkey" FOREIGN KEY ("session_id") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "packs" ADD CONSTRAINT "packs_session_id_fkey" FOREIGN KEY ("session_id") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "images" ADD CONSTRAINT "images_session_id_fkey" FOREIGN KEY ("session_id") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "step_usage" ADD CONSTRAINT "step_usage_session_id_fkey" FOREIGN KEY ("session_id") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;
