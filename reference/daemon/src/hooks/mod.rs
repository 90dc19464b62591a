//! `inboxd hooks`: the settings with which an agent reports its own state.

use serde_json::{Value, json};

use crate::agents::KnownAgent;

/// An agent's hook settings, and the file in which they belong.
pub(crate) fn settings(agent: KnownAgent) -> (String, &'static str) {
    match agent {
        KnownAgent::ClaudeCode => {
            // A compaction starts a session too, in the middle of a turn. An interrupted turn has no hook,
            // and shows only in the reminder that follows a minute later.
            let hooks = json!({
                "SessionStart": hook("startup|resume|clear", "idle"),
                "UserPromptSubmit": hook("", "busy"),
                "Stop": hook("", "idle"),
                "StopFailure": hook("", "idle --turn-end error"),
                "Notification": hook("idle_prompt", "idle"),
                "SessionEnd": hook("", "ended"),
            });
            (format!("{:#}\n", json!({ "hooks": hooks })), "~/.claude/settings.json")
        }
        KnownAgent::Codex => {
            let hooks = json!({
                "UserPromptSubmit": hook("", "busy"),
                "Stop": hook("", "idle"),
                "Interrupt": hook("", "idle --turn-end aborted"),
            });
            (format!("{:#}\n", json!({ "hooks": hooks })), "~/.codex/hooks.json")
        }
        KnownAgent::Opencode => (include_str!("opencode.js").into(), "~/.config/opencode/plugins/inboxd.js"),
        KnownAgent::Pi => (include_str!("pi.js").into(), "~/.pi/agent/extensions/inboxd.js"),
    }
}

/// What a hook prints would go to the model, and its status 2 would block the turn.
fn hook(matcher: &str, state: &str) -> Value {
    let command = format!(
        r#"inboxd session set --timeout 2s --state {state} -- "$INBOXD_SESSION" > /dev/null 2>&1 || true"#
    );
    json!([{ "matcher": matcher, "hooks": [{ "type": "command", "command": command }] }])
}
