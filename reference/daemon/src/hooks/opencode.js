// Reports opencode's state to inboxd, as that of the session $INBOXD_SESSION.
import { spawnSync } from "node:child_process";

function report(state) {
  const session = process.env.INBOXD_SESSION;
  const flags = ["--timeout", "2s", "--state", state];
  if (session) spawnSync("inboxd", ["session", "set", ...flags, "--", session]);
}

export const Inboxd = async () => {
  // A subagent has a session of its own, and ends before the turn that started it.
  const working = new Set();
  report("idle");
  return {
    event: async ({ event: { type, properties } }) => {
      if (type !== "session.status") return;
      const wasIdle = working.size === 0;
      if (properties.status.type === "idle") working.delete(properties.sessionID);
      else working.add(properties.sessionID);
      if (wasIdle !== (working.size === 0)) report(wasIdle ? "busy" : "idle");
    },
    dispose: async () => report("ended"),
  };
};
