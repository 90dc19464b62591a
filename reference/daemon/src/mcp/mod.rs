//! `inboxd mcp`: one session's inbox as tools, over the Model Context Protocol on standard input and output.

mod tools;

use std::{error::Error, path::PathBuf};

use inbox_protocol::open::SessionId;
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::{RequestContext, ServerInitializeError},
};
use serde_json::Value;

use self::tools::Inbox;
pub(crate) use self::tools::TOOL_NAMES;
use crate::json_line;

/// The name under which agents get the server.
pub(crate) const SERVER_NAME: &str = "inbox";
pub(crate) const DEFAULT_MAX_HOPS: u32 = 50;

/// Serves until the input ends.
pub(crate) async fn serve(
    socket: PathBuf,
    session_id: SessionId,
    max_hops: u32,
) -> Result<(), Box<dyn Error>> {
    match (Inbox { socket, session_id, max_hops }).serve((tokio::io::stdin(), tokio::io::stdout())).await {
        Ok(server) => Ok(server.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(cause) => Err(cause.into()),
    }
}

impl ServerHandler for Inbox {
    fn get_info(&self) -> ServerConfig {
        let instructions = format!(
            "You are the session {:?}. These tools exchange mail with other sessions. Mail that comes to you \
             begins with a line that says who sent it. Reply only if that is needed: a chain of {} replies is \
             cut off.",
            self.session_id, self.max_hops
        );
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(SERVER_NAME, env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::described()))
    }

    /// A refusal is a result and no error of the protocol, so that the model gets to read it.
    async fn call_tool(
        &self,
        CallToolRequestParams { name, arguments, .. }: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = match self.call(&name, Value::Object(arguments.unwrap_or_default())).await {
            Some(Ok(answer)) => {
                CallToolResult::success(vec![ContentBlock::text(json_line(&answer).trim_end())])
            }
            Some(Err(refusal)) => CallToolResult::error(vec![ContentBlock::text(refusal)]),
            None => return Err(ErrorData::invalid_params(format!("there is no tool {name:?}"), None)),
        };
        Ok(result.into())
    }
}
