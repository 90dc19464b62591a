//! Writes the types of the Python and npm packages from the JSON Schemas of the two protocols.

use std::{collections::BTreeMap, fs, process::ExitCode};

use serde_json::{Map, Value};

use crate::{Fallible, Outcome, cargo};

/// Each schema, and the name of its root. That of the answers is left out: which one fits depends on the call.
const SCHEMAS: [(&str, Option<&str>); 4] = [
    ("input", Some("Input")),
    ("reply", Some("Reply")),
    ("driver-call", Some("DriverCall")),
    ("driver-answer", None),
];

const ORIGIN: &str = "`cargo xtask codegen` writes this file from schemas/.";

enum Type {
    Any,
    Named(String),
    /// JSON Schema's name for it.
    Primitive(String),
    Literal(Value),
    List(Box<Type>),
    Union(Vec<Type>),
    Record(Vec<Field>),
}

struct Field {
    name: String,
    required: bool,
    of: Type,
}

type Types = BTreeMap<String, Type>;

/// With `check`, fails if a file is not what would be written.
pub fn write(check: bool) -> Outcome {
    let mut types = Types::new();
    for (file, root_name) in SCHEMAS {
        let root: Value =
            serde_json::from_slice(&fs::read(cargo::root().join(format!("schemas/{file}.schema.json")))?)?;
        let definitions = members(&root["definitions"]).map(|(name, schema)| (name.as_str(), schema));
        for (name, schema) in definitions.chain(root_name.map(|name| (name, &root))) {
            define(name, schema, &root, &mut types)?;
        }
    }
    let python = types.iter().map(|(name, it)| match it {
        Type::Record(_) => format!("{name} = TypedDict(\"{name}\", {})\n", it.in_python()),
        _ => format!("{name}: TypeAlias = {}\n", it.in_python()),
    });
    let imports =
        "from typing import Any, Literal, TypedDict\n\nfrom typing_extensions import NotRequired, TypeAlias";
    let python = format!("# {ORIGIN}\n# ruff: noqa\n# fmt: off\n{imports}\n\n{}", String::from_iter(python));
    let typescript = types.iter().map(|(name, it)| format!("export type {name} = {};\n", it.in_typescript()));
    let typescript = format!("// {ORIGIN}\n\n{}", String::from_iter(typescript));

    for (file, text) in
        [("python/inbox_conformance/wire.pyi", python), ("npm/inbox-conformance/wire.d.ts", typescript)]
    {
        let path = cargo::root().join("packages").join(file);
        if !check {
            fs::write(path, text)?;
        } else if fs::read_to_string(path)? != text {
            return Err(format!("packages/{file} is stale: run `cargo xtask codegen`").into());
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A tagged variant gets a record of its own, such as `InitInput` or `SendCall`, with the fields that all share.
fn define(name: &str, schema: &Value, root: &Value, types: &mut Types) -> Fallible {
    let tag = |variant: &Value| {
        members(&variant["properties"]).find_map(|(_, it)| it["const"].as_str().map(pascal_case))
    };
    let variants = Vec::from_iter(choices(schema).filter_map(|variant| Some((tag(variant)?, variant))));
    let mut union = Vec::new();
    for (tag, variant) in variants {
        let record = format!("{tag}{}", name.trim_start_matches("Driver"));
        types.insert(record.clone(), record_of(&[variant, schema], root)?);
        union.push(Type::Named(record));
    }
    let defined = match union.is_empty() {
        false => Type::Union(union),
        true if schema["type"] == "object" => record_of(&[schema], root)?,
        true => type_of(schema)?,
    };
    types.insert(name.to_owned(), defined);
    Ok(())
}

fn record_of(schemas: &[&Value], root: &Value) -> Fallible<Type> {
    let included = schemas.iter().flat_map(|schema| items(&schema["allOf"]));
    let included = included.filter_map(|part| root.pointer(part["$ref"].as_str()?.strip_prefix('#')?));
    let parts = Vec::from_iter(schemas.iter().copied().chain(included));
    let is_required =
        |name: &str| parts.iter().flat_map(|part| items(&part["required"])).any(|it| it == name);
    let fields = parts.iter().flat_map(|part| members(&part["properties"])).map(|(name, schema)| {
        Ok(Field { name: name.clone(), required: is_required(name), of: type_of(schema)? })
    });
    Ok(Type::Record(fields.collect::<Fallible<_>>()?))
}

fn type_of(schema: &Value) -> Fallible<Type> {
    let named = |name: &Value| match name.as_str() {
        Some("array") => Ok(Type::List(type_of(&schema["items"])?.into())),
        Some(name @ ("string" | "integer" | "boolean" | "null")) => Ok(Type::Primitive(name.into())),
        _ => Err(format!("no type is known for the schema {schema}").into()),
    };
    Ok(match (&schema["$ref"], &schema["type"]) {
        (Value::String(path), _) => Type::Named(path.trim_start_matches("#/definitions/").into()),
        _ if schema.get("const").is_some() => Type::Literal(schema["const"].clone()),
        _ if schema.get("enum").is_some() => {
            Type::Union(items(&schema["enum"]).cloned().map(Type::Literal).collect())
        }
        _ if schema.get("allOf").is_some() => type_of(&schema["allOf"][0])?,
        _ if choices(schema).next().is_some() => {
            Type::Union(choices(schema).map(type_of).collect::<Fallible<_>>()?)
        }
        (_, Value::Null) => Type::Any,
        (_, Value::Array(names)) => Type::Union(names.iter().map(named).collect::<Fallible<_>>()?),
        (_, name) => named(name)?,
    })
}

impl Type {
    fn in_python(&self) -> String {
        match self {
            Self::Any => "Any".into(),
            Self::Named(name) => name.clone(),
            Self::Primitive(name) => match name.as_str() {
                "string" => "str",
                "integer" => "int",
                "boolean" => "bool",
                _ => "None",
            }
            .into(),
            Self::Literal(value) => format!("Literal[{value}]"),
            Self::List(item) => format!("list[{}]", item.in_python()),
            Self::Union(types) => Vec::from_iter(types.iter().map(Self::in_python)).join(" | "),
            Self::Record(fields) => {
                let fields = fields.iter().map(|Field { name, required, of }| match required {
                    true => format!("{name:?}: {}", of.in_python()),
                    false => format!("{name:?}: NotRequired[{}]", of.in_python()),
                });
                format!("{{{}}}", Vec::from_iter(fields).join(", "))
            }
        }
    }

    fn in_typescript(&self) -> String {
        match self {
            Self::Any => "unknown".into(),
            Self::Primitive(name) if name == "integer" => "number".into(),
            Self::Named(name) | Self::Primitive(name) => name.clone(),
            Self::Literal(value) => value.to_string(),
            Self::List(item) => format!("Array<{}>", item.in_typescript()),
            Self::Union(types) => Vec::from_iter(types.iter().map(Self::in_typescript)).join(" | "),
            Self::Record(fields) => {
                let fields = fields.iter().map(|Field { name, required, of }| {
                    format!(" {name}{}: {};", if *required { "" } else { "?" }, of.in_typescript())
                });
                format!("{{{} }}", String::from_iter(fields))
            }
        }
    }
}

fn choices(schema: &Value) -> impl Iterator<Item = &Value> {
    items(&schema["oneOf"]).chain(items(&schema["anyOf"]))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flat_map(Map::iter)
}

fn pascal_case(word: &str) -> String {
    word.split('_').map(|part| part[..1].to_uppercase() + &part[1..]).collect()
}
