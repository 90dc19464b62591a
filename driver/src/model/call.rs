//! One request of a runtime's turn.

use std::sync::Arc;

use inbox_protocol::SessionId;
use memchr::memmem;

use super::{
    format::{Answer, Format, Writer, error_body},
    http::{Request, Response, Status},
};

/// A call that the model holds. It stays open until it is answered or dropped, or its client hangs up.
pub struct Call {
    pub(super) request: Request,
    pub(super) response: Response,
    pub(super) writer: Writer,
    pub(super) is_streamed: bool,
    pub(super) session: Option<String>,
    pub(super) texts: Arc<[String]>,
}

impl Call {
    /// The session whose [own URL](super::Model::url_for) it came to.
    pub fn session(&self) -> Option<&str> {
        self.session.as_deref()
    }

    /// Whether `mark` is in its headers or its body.
    pub fn has_mark(&self, mark: &str) -> bool {
        let quoted = serde_json::Value::from(mark).to_string();
        let in_json = &quoted[1..quoted.len() - 1];
        let holds = |bytes: &[u8], text: &str| memmem::find(bytes, text.as_bytes()).is_some();
        holds(&self.request.head, mark)
            || holds(&self.request.body, mark)
            || holds(&self.request.body, in_json)
    }

    /// Which of `sessions`, each with its name and its mark, made it. One mark may be the start of another.
    pub(crate) fn owner<'a, T>(
        &self,
        mut sessions: impl Iterator<Item = (T, &'a SessionId, Option<&'a str>)> + Clone,
    ) -> Option<T> {
        let marked = sessions.clone().filter(|(_, _, mark)| mark.is_some_and(|mark| self.has_mark(mark)));
        let marked = marked.max_by_key(|(_, _, mark)| mark.map(str::len));
        marked.or_else(|| sessions.find(|(_, name, _)| self.session() == Some(name))).map(|(owner, ..)| owner)
    }

    /// All of the user's texts in the conversation so far, in order.
    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    /// Whether it came to `/turn`, where a step needs no tool.
    pub fn is_plain(&self) -> bool {
        self.writer.format == Format::Turn
    }

    /// Whether its client still waits, as far as the model has heard.
    pub fn is_open(&self) -> bool {
        self.response.is_open()
    }

    /// Whether `answer` can be put in its format: a vendor's needs a tool's name for a step.
    pub fn can_take(&self, answer: &Answer) -> bool {
        self.is_plain() || !matches!(answer, Answer::Tool(None))
    }

    /// Writes the first token of a streamed answer, once. Any answer can still follow, but a failure then comes
    /// as an event, since the status has been sent.
    pub fn first_token(&mut self) {
        if self.is_streamed && !self.response.is_streaming() {
            self.response.start_stream(&self.writer.first_token());
        }
    }

    /// Writes the answer. One that it [cannot take](Self::can_take) fails it.
    pub fn answer(mut self, answer: &Answer) {
        match answer.content() {
            _ if self.is_plain() => self.response.json(Status::OK, &answer.for_turn()),
            Some(content) if self.is_streamed => {
                self.response.end_stream(&self.writer.rest_of_stream(content))
            }
            Some(content) => self.response.json(Status::OK, &self.writer.whole(content)),
            None => self.fail_with(Status::BAD_REQUEST.0),
        }
    }

    /// Fails it with an HTTP status, whatever its format.
    pub fn fail_with(mut self, status: u16) {
        if self.response.is_streaming() {
            self.response.end_stream(&self.writer.failure_in_stream(FAILURE));
        } else {
            self.response.json(Status(status), &error_body(FAILURE));
        }
    }
}

const FAILURE: &str = "the model was told to fail this turn";
