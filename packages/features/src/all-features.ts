import type { Feature } from "@rbs/runtime";
import { attemptsFeature } from "./attempts/index.ts";
import { branchNewsFeature, pushGuardsFeature } from "./branch/index.ts";
import { briefingFeature, teamBriefingFeature } from "./briefing/index.ts";
import { casesFeature } from "./cases/index.ts";
import { checkoutFeature } from "./checkout/index.ts";
import { checksFeature } from "./checks/index.ts";
import { commitWordingFeature } from "./commit-wording/index.ts";
import { demoFeature } from "./demo/index.ts";
import { environmentFeature } from "./environment/index.ts";
import { filesFeature } from "./files/index.ts";
import { forgesFeature } from "./forges/index.ts";
import { linkedSessionsFeature } from "./linked-sessions/index.ts";
import { liveTextFeature } from "./live-text/index.ts";
import { mcpFeature } from "./mcp/index.ts";
import { memoryFeature } from "./memory/index.ts";
import { mergedResultsFeature } from "./merged-results/index.ts";
import { modelsFeature } from "./models/index.ts";
import { notificationsFeature } from "./notifications/index.ts";
import { overlapsFeature } from "./overlaps/index.ts";
import { approvalsFeature, commandListsFeature, hooksFeature, networkFeature } from "./policies/index.ts";
import { previewsFeature } from "./previews/index.ts";
import { promptCacheFeature } from "./prompt-cache/index.ts";
import { proofFeature } from "./proof/index.ts";
import { readyClonesFeature } from "./ready-clones/index.ts";
import { relayFeature } from "./relay/index.ts";
import { reportsFeature } from "./reports/index.ts";
import { retentionFeature } from "./retention/index.ts";
import { indexingFeature } from "./review/index.ts";
import { seatsFeature } from "./seats/index.ts";
import { skillsFeature } from "./skills/index.ts";
import { slackFeature } from "./slack/index.ts";
import { teamToolsFeature } from "./team-tools/index.ts";
import { telemetryFeature } from "./telemetry/index.ts";
import { terminalFeature } from "./terminal/index.ts";
import { triggersFeature } from "./triggers/index.ts";
import { webToolsFeature } from "./web-tools/index.ts";

/**
 * The whole product. Hooks run in this order, so a call that the approvals refuse starts no sandbox and no
 * repository hook. Sections of the system prompt stand in this order too.
 */
export const allFeatures: readonly Feature[] = [
  terminalFeature,
  teamToolsFeature,
  approvalsFeature,
  briefingFeature,
  commandListsFeature,
  environmentFeature,
  readyClonesFeature,
  forgesFeature,
  triggersFeature,
  hooksFeature,
  indexingFeature,
  mcpFeature,
  memoryFeature,
  mergedResultsFeature,
  modelsFeature,
  networkFeature,
  telemetryFeature,
  retentionFeature,
  notificationsFeature,
  slackFeature,
  branchNewsFeature,
  filesFeature,
  pushGuardsFeature,
  commitWordingFeature,
  seatsFeature,
  previewsFeature,
  skillsFeature,
  teamBriefingFeature,
  overlapsFeature,
  checksFeature,
  proofFeature,
  attemptsFeature,
  casesFeature,
  linkedSessionsFeature,
  checkoutFeature,
  demoFeature,
  webToolsFeature,
  relayFeature,
  liveTextFeature,
  promptCacheFeature,
  reportsFeature,
];
