//! The daemon, as a command calls it.

use std::{error::Error, path::PathBuf, process::ExitCode, time::Duration};

use clap::Args;
use http_body_util::BodyExt;
use hyper::{
    Response,
    body::{Bytes, Incoming},
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::timeout;

use super::exit::{Exit, REFUSED, complain, write_out};
use crate::{Client, ClientError, api::path_of, bodies::Problem};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Args)]
pub(super) struct Options {
    /// Print the daemon's answer as JSON
    #[arg(long, global = true, help_heading = "Common options")]
    pub json: bool,
    /// How long to wait for the daemon's answer [default: 2m; for a turn's end and for events, no limit]
    #[arg(long, global = true, help_heading = "Common options", value_name = "DURATION", value_parser = crate::time::duration)]
    pub timeout: Option<Duration>,
}

pub(super) struct Remote {
    pub socket: PathBuf,
    pub options: Options,
}

/// A whole answer.
pub(super) struct Reply {
    pub status: u16,
    pub body: Bytes,
}

impl Reply {
    pub async fn collect(answer: Response<Incoming>) -> Result<Self, ClientError> {
        Ok(Self { status: answer.status().as_u16(), body: answer.collect().await?.to_bytes() })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, ClientError> {
        Ok(serde_json::from_slice(&self.body)?)
    }
}

impl Remote {
    /// Makes a call on a connection of its own, with no limit on its time.
    pub async fn send(
        &self,
        method: &str,
        path: &str,
        body: Option<Value>,
    ) -> Result<Response<Incoming>, ClientError> {
        Client::connect(&self.socket).await?.send(method, path, body.as_ref()).await
    }

    pub async fn call(&self, method: &str, path: &str, body: Option<Value>) -> Result<Reply, Box<dyn Error>> {
        let call = async { Reply::collect(self.send(method, path, body).await?).await };
        let limit = self.options.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let late = |_| {
            let limit = humantime::format_duration(limit);
            format!("the daemon gave no answer within {limit}, and may or may not have done it")
        };
        Ok(timeout(limit, call).await.map_err(late)??)
    }

    /// Makes a call, and prints its answer or the refusal.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        method: &str,
        path: &[&str],
        body: Option<Value>,
        for_people: fn(&T) -> String,
    ) -> Exit {
        let reply = self.call(method, &path_of(path), body).await?;
        if reply.status != 200 {
            return self.refused(&reply);
        }
        self.show(&reply, for_people).map(|_| ExitCode::SUCCESS)
    }

    pub fn refused(&self, reply: &Reply) -> Exit {
        let problem: Problem = self.show(reply, |_| String::new())?;
        complain(&problem.detail);
        Ok(REFUSED.into())
    }

    pub fn show<T: DeserializeOwned>(
        &self,
        reply: &Reply,
        for_people: fn(&T) -> String,
    ) -> Result<T, Box<dyn Error>> {
        let typed = reply.parse()?;
        if self.options.json { write_out(&reply.body) } else { write_out(for_people(&typed)) }?;
        Ok(typed)
    }
}
