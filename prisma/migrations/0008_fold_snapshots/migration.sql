-- CreateTable
CREATE TABLE "fold_snapshots" (
    "session_id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "format" INTEGER NOT NULL,
    "seq" INTEGER NOT NULL,
    "state" TEXT NOT NULL,

    CONSTRAINT "fold_snapshots_pkey" PRIMARY KEY ("session_id","name")
);

-- AddForeignKey
ALTER TABLE "fold_snapshots" ADD CONSTRAINT "fold_snapshots_session_id_fkey" FOREIGN KEY ("session_id") REFERENCES "sessions"("id") ON DELETE CASCADE ON UPDATE CASCADE;
