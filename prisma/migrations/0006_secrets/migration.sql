-- CreateTable
CREATE TABLE "secrets" (
    "repository_id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,
    "username" TEXT NOT NULL,
    "roles" TEXT[],
    "setup" BOOLEAN NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "secrets_pkey" PRIMARY KEY ("repository_id","kind","name")
);

-- CreateTable
CREATE TABLE "environment_tests" (
    "repository_id" TEXT NOT NULL,
    "id" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "log" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "environment_tests_pkey" PRIMARY KEY ("repository_id")
);

CREATE FUNCTION delete_environment_of_repository() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM "secrets" WHERE "repository_id" = OLD."id";
    DELETE FROM "environment_tests" WHERE "repository_id" = OLD."id";
    RETURN NULL;
END $$;

CREATE TRIGGER delete_environment AFTER DELETE ON "repositories"
FOR EACH ROW EXECUTE FUNCTION delete_environment_of_repository();
