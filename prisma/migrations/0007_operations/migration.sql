-- CreateTable
CREATE TABLE "log_cursors" (
    "reader" TEXT NOT NULL,
    "session_id" TEXT NOT NULL,
    "seq" INTEGER NOT NULL DEFAULT 0,
    "state" TEXT,
    "due_at" TIMESTAMPTZ(3),

    CONSTRAINT "log_cursors_pkey" PRIMARY KEY ("reader","session_id")
);

-- CreateTable
CREATE TABLE "metric_totals" (
    "name" TEXT NOT NULL,
    "labels" TEXT NOT NULL,
    "value" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "metric_totals_pkey" PRIMARY KEY ("name","labels")
);

-- CreateTable
CREATE TABLE "notification_channels" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "format" TEXT NOT NULL,
    "url" TEXT NOT NULL,
    "host" TEXT NOT NULL,
    "secret" TEXT NOT NULL,
    "repository_id" TEXT,
    "topics" TEXT[],
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "tried_at" TIMESTAMPTZ(3),
    "problem" TEXT,

    CONSTRAINT "notification_channels_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "push_devices" (
    "id" TEXT NOT NULL,
    "person_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "subscription" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "tried_at" TIMESTAMPTZ(3),
    "problem" TEXT,

    CONSTRAINT "push_devices_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "log_cursors_reader_due_at_idx" ON "log_cursors"("reader", "due_at");

-- CreateIndex
CREATE INDEX "push_devices_person_id_idx" ON "push_devices"("person_id");
