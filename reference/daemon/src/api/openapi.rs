//! The OpenAPI description. Its schemas come from the types that the API reads and writes.

use inbox_protocol::{Receipt, Session};
use schemars::{JsonSchema, SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value, json};

use super::{
    ExpiryList, InjectRequest, Mail, MessageList, MessageStatus, Problem, SessionList, SessionReport,
};

const NOT_YOURS: (u16, &str) = (403, "`unauthorized`: the session is somebody else's.");
const NO_SESSION: (u16, &str) = (404, "`unknown_session`.");
const NO_STORE: (u16, &str) = (507, "`storage_error`: the store cannot be written.");
const REJECTIONS: &[(u16, &str)] = &[
    (400, "Rejected: `invalid_request`."),
    (403, "Rejected: `unauthorized`."),
    (404, "Rejected: `unknown_session`."),
    (409, "Rejected: `busy`, `remote`, `unavailable` or `idempotency_conflict`."),
    (413, "Rejected: `too_large`."),
    (429, "Rejected: `queue_full`."),
    (507, "Rejected: `storage_error`."),
];
const BAD_REPORTS: &[(u16, &str)] = &[
    (400, "`invalid_request`."),
    NOT_YOURS,
    (409, "`managed_session`: the daemon runs this session's agent, and keeps its state itself."),
    (413, "`too_large`."),
    NO_STORE,
];

pub(crate) fn openapi() -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|it| it.definitions_path = "/components/schemas".into());
    let mut api = Description { schemas: settings.into_generator(), paths: Map::new() };

    let about = "Send a message. The body of the answer is always the receipt.";
    let request = api.content::<InjectRequest>();
    api.add::<Receipt, Receipt>("post", "/v1/inject", "inject", about, REJECTIONS)["requestBody"] =
        json!({ "required": true, "content": request });

    api.add::<SessionList, Problem>(
        "get",
        "/v1/sessions",
        "listSessions",
        "List the caller's sessions.",
        &[NO_STORE],
    );

    let about = "Report a session's state. A new session is registered, owned by the caller.";
    let report = api.content::<SessionReport>();
    api.add::<Session, Problem>("put", "/v1/sessions/{id}", "setSession", about, BAD_REPORTS)["requestBody"] =
        json!({ "required": true, "content": report });

    let errors = &[NOT_YOURS, NO_SESSION, NO_STORE];
    let about = "Take a session's unread mail, expired and unconfirmed mail included.";
    api.add::<Mail, Problem>("post", "/v1/sessions/{id}/read", "read", about, errors);

    let about = "List a session's mail without marking it, lately read mail included.";
    api.add::<MessageList, Problem>("get", "/v1/sessions/{id}/messages", "listMessages", about, errors);

    let errors = &[(404, "`unknown_message`: there is none, or it is not the caller's."), NO_STORE];
    let about = "Tell a message's state and, if it waits, why.";
    api.add::<MessageStatus, Problem>("get", "/v1/messages/{id}", "getMessage", about, errors);

    let about = "List the expiry records of the caller's mail.";
    api.add::<ExpiryList, Problem>("get", "/v1/expired", "listExpired", about, &[NO_STORE]);

    api.add::<Value, Problem>("get", "/v1/openapi.json", "describe", "Get this description.", &[]);

    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "inboxd",
            "version": "1",
            "description": "HTTP/1.1 on a Unix socket. The caller is `user@machine`, from the socket's peer \
                credentials. Answers can gain fields within version 1.",
        },
        "paths": api.paths,
        "components": { "schemas": api.schemas.take_definitions(true) },
    })
}

struct Description {
    schemas: SchemaGenerator,
    paths: Map<String, Value>,
}

impl Description {
    fn content<T: JsonSchema>(&mut self) -> Value {
        json!({ "application/json": { "schema": self.schemas.subschema_for::<T>() } })
    }

    /// Adds an operation that answers with a `T`, or with an `E` and one of `errors`.
    fn add<T: JsonSchema, E: JsonSchema>(
        &mut self,
        method: &str,
        path: &str,
        name: &str,
        summary: &str,
        errors: &[(u16, &str)],
    ) -> &mut Value {
        let mut responses = json!({ "200": { "description": "Done.", "content": self.content::<T>() } });
        for (status, description) in errors {
            responses[status.to_string()] =
                json!({ "description": description, "content": self.content::<E>() });
        }
        let operation = &mut self.paths.entry(path).or_insert(Value::Null)[method];
        *operation = json!({ "operationId": name, "summary": summary, "responses": responses });
        if path.contains("{id}") {
            operation["parameters"] =
                json!([{ "name": "id", "in": "path", "required": true, "schema": { "type": "string" } }]);
        }
        operation
    }
}
