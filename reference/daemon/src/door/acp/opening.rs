//! From a started program to an open conversation: `initialize`, `authenticate`, and a session.

use std::{env, path::PathBuf};

use agent_client_protocol_schema::{
    ProtocolVersion,
    v1::{
        AGENT_METHOD_NAMES as METHODS, AuthMethod, AuthenticateRequest, ErrorCode, Implementation,
        InitializeRequest, InitializeResponse, LoadSessionRequest, McpServer, McpServerStdio,
        NewSessionRequest, ResumeSessionRequest, SessionId,
    },
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use tracing::warn;

use super::{
    agent::Agent,
    connection::{AgentError, Ended},
};
use crate::{
    door::{SessionConfig, program::Program},
    mcp,
};

/// The response to `initialize` is parsed whole, which takes many times its size.
const MAX_INTRODUCTION_BYTES: usize = 1 << 20;
const MAX_SESSION_ID_BYTES: usize = 1 << 10;

/// What an agent has said of itself.
pub(super) struct Introduction(InitializeResponse);

/// Where a conversation works, and with which of the daemon's tools.
pub(super) struct Workplace {
    cwd: PathBuf,
    servers: Vec<McpServer>,
}

pub(super) enum Resumption {
    Resumed,
    Impossible,
    /// The conversation is still there for whoever logs in.
    NeedsLogin(String),
}

impl Workplace {
    pub fn new(program: &Program, config: &SessionConfig) -> Self {
        let args = vec![
            "mcp".into(),
            format!("--socket={}", program.socket.display()),
            format!("--session={}", program.session_id),
            format!("--max-hops={}", config.max_hops()),
        ];
        // After an upgrade the running program's file is gone, and its successor is on the path.
        let inboxd = env::current_exe().ok().filter(|path| path.exists()).unwrap_or("inboxd".into());
        let server = McpServer::Stdio(McpServerStdio::new(mcp::SERVER_NAME, inboxd).args(args));
        Self {
            cwd: program.cwd.clone(),
            servers: config.gives_tools().then_some(server).into_iter().collect(),
        }
    }
}

impl Agent<'_> {
    pub async fn introduce(&mut self, config: &SessionConfig) -> Result<Introduction, Ended> {
        let client = Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
        let request = InitializeRequest::new(ProtocolVersion::V1).client_info(client);
        let response = self.call(METHODS.initialize, request).await?;
        let response = response.map_err(|error| Ended::GivenUp(format!("`initialize` failed: {error}")))?;
        if response.get().len() > MAX_INTRODUCTION_BYTES {
            return Err(Ended::GivenUp("its answer to `initialize` is over 1 MiB".into()));
        }
        let introduction = Introduction(read(METHODS.initialize, &response)?);
        let version = introduction.0.protocol_version;
        if version != ProtocolVersion::V1 {
            return Err(Ended::GivenUp(format!("it speaks version {version} of the protocol, and not 1")));
        }
        if let Some(wanted) = &config.auth_method {
            if !introduction.usable_methods().any(|method| *method.id().0 == **wanted) {
                let choices = introduction.ways_to_log_in();
                return Err(Ended::GivenUp(format!("it takes no auth_method {wanted:?}; {choices}")));
            }
            self.ask(&introduction, METHODS.authenticate, AuthenticateRequest::new(wanted.clone())).await?;
        }
        Ok(introduction)
    }

    pub async fn resume(
        &mut self,
        introduction: &Introduction,
        Workplace { cwd, servers }: &Workplace,
        id: &str,
    ) -> Result<Resumption, Ended> {
        let capabilities = &introduction.0.agent_capabilities;
        let response = if capabilities.session_capabilities.resume.is_some() {
            let request = ResumeSessionRequest::new(id.to_owned(), cwd).mcp_servers(servers.clone());
            self.call(METHODS.session_resume, request).await?
        } else if capabilities.load_session {
            let request = LoadSessionRequest::new(id.to_owned(), cwd).mcp_servers(servers.clone());
            self.call(METHODS.session_load, request).await?
        } else {
            return Ok(Resumption::Impossible);
        };
        Ok(match response {
            Ok(_) => Resumption::Resumed,
            Err(error) if error.code == Some(ErrorCode::AuthRequired) => {
                Resumption::NeedsLogin(introduction.explain(&error))
            }
            Err(error) => {
                warn!(
                    conversation = id,
                    cause = error.to_string(),
                    "the agent cannot resume, and begins anew"
                );
                Resumption::Impossible
            }
        })
    }

    pub async fn begin(
        &mut self,
        introduction: &Introduction,
        Workplace { cwd, servers }: &Workplace,
    ) -> Result<SessionId, Ended> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct NewSession {
            session_id: SessionId,
        }
        let response = self
            .ask(introduction, METHODS.session_new, NewSessionRequest::new(cwd).mcp_servers(servers.clone()))
            .await?;
        let NewSession { session_id } = read(METHODS.session_new, &response)?;
        if session_id.0.len() > MAX_SESSION_ID_BYTES {
            return Err(Ended::GivenUp("its id for the conversation is over 1 KiB".into()));
        }
        Ok(session_id)
    }

    async fn ask(
        &mut self,
        introduction: &Introduction,
        method: &str,
        params: impl Serialize,
    ) -> Result<Box<RawValue>, Ended> {
        let response = self.call(method, params).await?;
        response
            .map_err(|error| Ended::GivenUp(format!("`{method}` failed: {}", introduction.explain(&error))))
    }
}

impl Introduction {
    /// Whether it takes `_session/steering`, an extension that Codex's and Claude Code's adapters share.
    pub fn can_be_steered(&self) -> bool {
        self.0.meta.as_ref().and_then(|meta| meta.get("steering")).is_some_and(|it| it["supported"] == true)
    }

    /// An error, with the ways to log in if that is what it asks for.
    pub fn explain(&self, error: &AgentError) -> String {
        match error.code {
            Some(ErrorCode::AuthRequired) => format!("{error}; {}", self.ways_to_log_in()),
            _ => error.to_string(),
        }
    }

    /// The others are for a client that has a terminal to run the agent in.
    fn usable_methods(&self) -> impl Iterator<Item = &AuthMethod> {
        self.0.auth_methods.iter().filter(|method| !matches!(method, AuthMethod::Terminal(_)))
    }

    fn ways_to_log_in(&self) -> String {
        let methods: Vec<_> =
            self.usable_methods().map(|method| format!("{:?} ({})", method.id().0, method.name())).collect();
        match methods.join(", ") {
            none if none.is_empty() => "log in with the agent's own program".into(),
            methods => {
                format!("log in with the agent's own program, or set `auth_method` to one of {methods}")
            }
        }
    }
}

fn read<T: DeserializeOwned>(method: &str, response: &RawValue) -> Result<T, Ended> {
    serde_json::from_str(response.get())
        .map_err(|cause| Ended::GivenUp(format!("its answer to `{method}` cannot be read: {cause}")))
}
