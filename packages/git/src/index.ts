export {
  Checkout,
  type CheckoutOptions,
  type Checkpoint,
  type CheckpointOptions,
  DEFAULT_MAX_CHECKPOINT_BYTES,
} from "./checkout/checkout.ts";
export { ownIgnoredFiles } from "./checkout/own-ignored-files.ts";
export { CHECKPOINT_GIT, MIRROR_OBJECTS } from "./checkout/shell.ts";
export {
  CheckpointTooLargeError,
  GitError,
  PatchError,
  RemoteError,
  type RemoteProblem,
  type SizedPath,
  UnknownRevisionError,
} from "./errors.ts";
export { gitLauncher } from "./launcher/launcher.ts";
export { branchNameProblem, isTreePath } from "./names.ts";
export type { FoundString } from "./objects/added-content.ts";
export type { LineOrigin, LinePlace } from "./objects/blame-line.ts";
export { FOLDER_MODE } from "./objects/browse.ts";
export {
  type CommitDetails,
  type Person,
  PRODUCT_AUTHOR,
  type Signing,
  type Trailer,
} from "./objects/commit.ts";
export type { FileCommit } from "./objects/commit-files.ts";
export type { FileChange, FileDiff, Hunk } from "./objects/diff.ts";
export { parsePointer } from "./objects/lfs-pointers.ts";
export type { Packed } from "./objects/packs.ts";
export type { DiffOptions, LogEntry, LogOptions, Repository, TreeFile } from "./objects/repository.ts";
export type { Credentials, Remote } from "./remote/address.ts";
export { parseAllowedAddress } from "./remote/allowed-address.ts";
export { inspectRemote, type RemoteInfo } from "./remote/inspect.ts";
export { applyPatch } from "./remote/local-checkout.ts";
export { Mirror, type MirrorOptions, type Revision } from "./remote/mirror.ts";
export type { PushResult } from "./remote/push-result.ts";
export { gitVersionProblem } from "./run-git.ts";
export type { MergeRequest, MergeResult } from "./session/merge.ts";
export type { LineRange, Overlap } from "./session/overlap.ts";
export type { Counterpart } from "./session/pull.ts";
export type { ResultRequest } from "./session/result.ts";
export { type BaseUpdate, type BlamedLines, SessionRepository } from "./session/session-repository.ts";
export { listUntracked, type Untracked } from "./working-tree/untracked.ts";
