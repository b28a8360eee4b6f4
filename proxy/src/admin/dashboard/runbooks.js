// The section of the manual for each thing that the page reports. The proxy serves them.

import { html } from "./dom.js";

export const RUNBOOKS = {
  backupBehind: "monitoring.md#kidokubackupbehind",
  backups: "operations.md#recovery-to-a-moment",
  cartsNotServed: "monitoring.md#kidokucartsnotserved",
  clocks: "operations.md#a-wrong-clock",
  conflicts: "operations.md#conflicts",
  doubts: "operations.md#requests-in-doubt",
  homeSplit: "monitoring.md#kidokucarthomesplit",
  linkDown: "monitoring.md#kidokulinkdown",
  linkLagging: "monitoring.md#kidokulinklagging",
  lostSite: "operations.md#a-lost-site",
  nodeDown: "monitoring.md#kidokunodedown",
  outOfSync: "monitoring.md#kidokustandbyoutofsync",
  proxyDown: "monitoring.md#kidokuproxydown",
  refused: "monitoring.md#kidokuprocessrefused",
  replicasUnwell: "monitoring.md#kidokureplicasunwell",
  shardNotServing: "monitoring.md#kidokushardnotserving",
  shards: "operations.md#more-shards",
  shortOfVoters: "monitoring.md#kidokushardshortofvoters",
  splitting: "operations.md#a-split-that-stalls",
  timeUnsettled: "monitoring.md#kidokutimeunsettled",
  versions: "operations.md#unlike-versions",
  witness: "operations.md#the-witness",
  witnessDown: "monitoring.md#kidokuwitnessdown",
};

/** @typedef {keyof typeof RUNBOOKS} Runbook */

/** Opens in another tab, so the plots and an open review stay. @param {Runbook} runbook @param {string} text */
export const manualLink = (runbook, text = "Runbook") =>
  html("a", { href: `dashboard/${RUNBOOKS[runbook]}`, target: "_blank", "data-subject": runbook }, text);
