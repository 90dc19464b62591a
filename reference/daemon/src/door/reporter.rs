//! What a door tells the daemon of its session.

use std::sync::Arc;

use inbox_protocol::open::SessionId;
use tokio::sync::Mutex;

use crate::{Handle, SessionReport};

#[derive(Clone)]
pub(super) struct Reporter {
    pub daemon: Handle,
    pub session_id: SessionId,
    /// As last told.
    remark: Arc<Mutex<Option<String>>>,
}

impl Reporter {
    pub fn new(daemon: Handle, session_id: SessionId) -> Self {
        Self { daemon, session_id, remark: Arc::default() }
    }

    pub async fn report(&self, report: impl Into<SessionReport>) {
        self.daemon.agent_reports(self.session_id.clone(), report.into()).await;
    }

    /// Says why the door holds mail up or has failed, or that it no longer does. Returns whether that is news.
    pub async fn remark(&self, remark: Option<String>) -> bool {
        let mut last = self.remark.lock().await;
        let is_news = *last != remark;
        if is_news {
            last.clone_from(&remark);
            self.daemon.door_remark(self.session_id.clone(), remark).await;
        }
        is_news
    }
}
