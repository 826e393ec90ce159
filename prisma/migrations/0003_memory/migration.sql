-- CreateTable
CREATE TABLE "memory_states" (
    "repository_id" TEXT NOT NULL,
    "version" INTEGER NOT NULL DEFAULT 0,
    "basis" INTEGER NOT NULL DEFAULT 0,
    "head" TEXT,
    "proposal" TEXT,
    "problem" TEXT,
    "failing_since" TIMESTAMPTZ(3),

    CONSTRAINT "memory_states_pkey" PRIMARY KEY ("repository_id")
);

-- CreateTable
CREATE TABLE "memory_files" (
    "repository_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "file" TEXT NOT NULL,
    "blob" TEXT,
    "content" BYTEA,
    "problem" TEXT,
    "basis" INTEGER NOT NULL,

    CONSTRAINT "memory_files_pkey" PRIMARY KEY ("repository_id","key")
);

-- CreateTable
CREATE TABLE "memory_operations" (
    "position" BIGSERIAL NOT NULL,
    "repository_id" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "entry_id" TEXT NOT NULL,
    "body" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "private_to" TEXT,
    "approved" BOOLEAN NOT NULL,
    "reason" TEXT,
    "commit" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "memory_operations_pkey" PRIMARY KEY ("position")
);

-- CreateIndex
CREATE INDEX "memory_files_repository_id_basis_idx" ON "memory_files"("repository_id", "basis");

-- CreateIndex
CREATE INDEX "memory_operations_repository_id_state_position_idx" ON "memory_operations"("repository_id", "state", "position");

-- CreateIndex
CREATE INDEX "memory_operations_entry_id_idx" ON "memory_operations" USING HASH ("entry_id");

-- CreateIndex
CREATE UNIQUE INDEX "memory_operations_repository_id_id_key" ON "memory_operations"("repository_id", "id");

-- AddForeignKey
ALTER TABLE "memory_files" ADD CONSTRAINT "memory_files_repository_id_fkey" FOREIGN KEY ("repository_id") REFERENCES "memory_states"("repository_id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "memory_operations" ADD CONSTRAINT "memory_operations_repository_id_fkey" FOREIGN KEY ("repository_id") REFERENCES "memory_states"("repository_id") ON DELETE CASCADE ON UPDATE CASCADE;
