-- CreateTable
CREATE TABLE "github_deliveries" (
    "id" TEXT NOT NULL,
    "position" BIGSERIAL NOT NULL,
    "event" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "repository" TEXT NOT NULL,
    "sender" TEXT NOT NULL,
    "lane" TEXT NOT NULL,
    "payload" TEXT,
    "status" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "round" INTEGER NOT NULL DEFAULT 0,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "not_before" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "received_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "github_deliveries_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "github_runs" (
    "id" TEXT NOT NULL,
    "session_id" TEXT NOT NULL,
    "repository_id" TEXT NOT NULL,
    "delivery_id" TEXT,
    "starts" BOOLEAN NOT NULL,
    "trigger" TEXT,
    "thread" INTEGER,
    "comment_key" TEXT NOT NULL,
    "head_commit" TEXT,
    "diff_base" TEXT,
    "round" TEXT,
    "cause" TEXT NOT NULL,
    "from_seq" INTEGER NOT NULL,
    "ended_as" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "github_runs_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "github_sessions" (
    "session_id" TEXT NOT NULL,
    "repository_id" TEXT NOT NULL,
    "base_branch" TEXT NOT NULL,
    "asked_in" INTEGER,
    "pull_number" INTEGER,
    "pull_closed" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "github_sessions_pkey" PRIMARY KEY ("session_id")
);

-- CreateTable
CREATE TABLE "github_writes" (
    "key" TEXT NOT NULL,
    "position" BIGSERIAL NOT NULL,
    "lane" TEXT NOT NULL,
    "session_id" TEXT,
    "content" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "status" TEXT NOT NULL,
    "receipt" TEXT,
    "problem" TEXT,
    "tried_at" TIMESTAMPTZ(3),
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "not_before" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "github_writes_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "github_locks" (
    "key" TEXT NOT NULL,
    "holder" TEXT NOT NULL,
    "until" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "github_locks_pkey" PRIMARY KEY ("key")
);

-- CreateIndex
CREATE UNIQUE INDEX "github_deliveries_position_key" ON "github_deliveries"("position");

-- CreateIndex
CREATE INDEX "github_deliveries_status_lane_position_idx" ON "github_deliveries"("status", "lane", "position");

-- CreateIndex
CREATE INDEX "github_runs_session_id_idx" ON "github_runs"("session_id");

-- CreateIndex
CREATE INDEX "github_runs_delivery_id_idx" ON "github_runs"("delivery_id");

-- CreateIndex
CREATE INDEX "github_runs_ended_as_idx" ON "github_runs"("ended_as");

-- CreateIndex
CREATE INDEX "github_runs_repository_id_thread_idx" ON "github_runs"("repository_id", "thread");

-- CreateIndex
CREATE INDEX "github_runs_repository_id_created_at_idx" ON "github_runs"("repository_id", "created_at");

-- CreateIndex
CREATE INDEX "github_sessions_repository_id_pull_number_idx" ON "github_sessions"("repository_id", "pull_number");

-- CreateIndex
CREATE INDEX "github_writes_status_lane_position_idx" ON "github_writes"("status", "lane", "position");
