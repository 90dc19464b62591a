// Reports pi's state to inboxd, as that of the session $INBOXD_SESSION.
import { spawnSync } from "node:child_process";

function report(state) {
  const session = process.env.INBOXD_SESSION;
  const flags = ["--timeout", "2s", "--state", state];
  if (session) spawnSync("inboxd", ["session", "set", ...flags, "--", session]);
}

export default function (pi) {
  pi.on("session_start", () => report("idle"));
  pi.on("agent_start", () => report("busy"));
  pi.on("agent_settled", () => report("idle"));
  pi.on("session_shutdown", () => report("ended"));
}
