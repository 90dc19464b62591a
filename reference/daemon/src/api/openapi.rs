//! An operation of the API: what serves it, and what the OpenAPI description says of it. The schemas come
//! from the types that it reads and writes.

use std::sync::Arc;

use axum::{
    handler::Handler,
    http::Method,
    routing::{MethodRouter, on},
};
use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings, schema_for};
use serde_json::{Map, Value, json};

use super::{answer::JSON, handlers::Api};

type SchemaOf = fn(&mut SchemaGenerator) -> Schema;
/// Statuses, and what each means.
pub(super) type Statuses<'a> = &'a [(u16, &'static str)];

pub(super) struct Operation {
    pub method: Method,
    pub path: &'static str,
    pub handler: MethodRouter<Arc<Api>>,
    name: &'static str,
    summary: &'static str,
    query: Option<fn() -> Schema>,
    request: Option<SchemaOf>,
    /// Status, meaning, media type and schema.
    responses: Vec<(u16, &'static str, &'static str, SchemaOf)>,
}

impl Operation {
    pub fn new<T: 'static>(method: Method, path: &'static str, handler: impl Handler<T, Arc<Api>>) -> Self {
        let handler = on(method.clone().try_into().expect("it is a standard method"), handler);
        Self {
            method,
            path,
            handler,
            name: "",
            summary: "",
            query: None,
            request: None,
            responses: Vec::new(),
        }
    }

    pub fn about(self, name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, ..self }
    }

    pub fn query<T: JsonSchema>(self) -> Self {
        Self { query: Some(|| schema_for!(T)), ..self }
    }

    pub fn takes<T: JsonSchema>(self) -> Self {
        Self { request: Some(SchemaGenerator::subschema_for::<T>), ..self }
    }

    pub fn gives<T: JsonSchema>(self) -> Self {
        self.gives_as::<T>(JSON)
    }

    pub fn gives_as<T: JsonSchema>(mut self, media_type: &'static str) -> Self {
        self.responses.push((200, "Done.", media_type, SchemaGenerator::subschema_for::<T>));
        self
    }

    pub fn fails<T: JsonSchema>(mut self, statuses: Statuses) -> Self {
        for (status, meaning) in statuses {
            self.responses.push((*status, meaning, JSON, SchemaGenerator::subschema_for::<T>));
        }
        self
    }

    fn describe(&self, schemas: &mut SchemaGenerator) -> Value {
        let mut content =
            |media_type: &str, schema: SchemaOf| json!({ media_type: { "schema": schema(schemas) } });
        let mut operation = json!({ "operationId": self.name, "summary": self.summary });
        let id = json!({ "name": "id", "in": "path", "required": true, "schema": { "type": "string" } });
        let mut parameters = Vec::from_iter(self.path.contains("{id}").then_some(id));
        let query = self.query.map_or(Value::Null, |schema| schema().to_value());
        for (name, schema) in query["properties"].as_object().into_iter().flatten() {
            parameters.push(json!({ "name": name, "in": "query", "schema": schema }));
        }
        if !parameters.is_empty() {
            operation["parameters"] = parameters.into();
        }
        if let Some(schema) = self.request {
            operation["requestBody"] = json!({ "required": true, "content": content(JSON, schema) });
        }
        for (status, meaning, media_type, schema) in &self.responses {
            operation["responses"][status.to_string()] =
                json!({ "description": meaning, "content": content(media_type, *schema) });
        }
        operation
    }
}

pub(super) fn describe(operations: &[Operation]) -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|it| it.definitions_path = "/components/schemas".into());
    let (mut schemas, mut paths) = (settings.into_generator(), Map::new());
    for operation in operations {
        paths.entry(operation.path).or_insert(Value::Null)[operation.method.as_str().to_lowercase()] =
            operation.describe(&mut schemas);
    }
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "inboxd",
            "version": "1",
            "description": "HTTP/1.1 on a Unix socket. The caller is `user@machine`, from the socket's peer \
                credentials. Answers can gain fields within version 1. A `maxLength` counts UTF-8 bytes.",
        },
        "paths": paths,
        "components": { "schemas": schemas.take_definitions(true) },
    })
}
