//! What a request brings, parsed so that every error names the field or the limit.

use std::borrow::Cow;
use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use kidoku_model::codec::Stored;
use kidoku_model::{Bounded, Code, Json, Refusal, nesting, replace_lone_surrogates};
use percent_encoding::percent_decode_str;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};

use super::services::Services;
use crate::http::{RequestOptions, Scope};

/// Gives the JSON schema of a type.
pub type Describe = fn(&mut SchemaGenerator) -> Schema;

const MAX_NESTING: usize = 64;
pub const MAX_LIST: usize = 1_000;

/// A request, with its query string as `Q` and its body as `B`.
pub struct Call<'a, Q = Nothing, B = Nothing> {
    pub services: &'a Arc<Services>,
    pub path: &'a matchit::Params<'a, 'a>,
    pub options: &'a RequestOptions,
    pub query: Q,
    pub body: B,
}

impl<Q, B> Call<'_, Q, B> {
    /// The value of `{name}` in the path.
    pub fn path_param<T: FromStr<Err = String>>(&self, name: &str) -> Result<T, Refusal> {
        let text = percent_decode_str(self.path.get(name).unwrap_or_default()).decode_utf8();
        let parsed = text.map_err(|_| "must be UTF-8".to_owned()).and_then(|text| text.parse());
        parsed.map_err(|why| Refusal::invalid(format!("`{name}` in the path {why}")))
    }

    pub fn cursor<T: Stored + Bounded>(
        &self,
        scope: Scope<'_>,
        cursor: &Option<String>,
    ) -> Result<Option<T>, Refusal> {
        self.services.seal.read_cursor(scope, "cursor", cursor.as_deref())
    }

    /// Copies of the services and options, for an [`Action::Run`](super::action::Action::Run).
    pub fn owned(&self) -> (Arc<Services>, RequestOptions) {
        (self.services.clone(), self.options.clone())
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

/// The query of a plain list.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Paging {
    #[serde(default)]
    pub limit: Limit,
    /// The `next` of the previous page.
    pub cursor: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Limit(pub u16);

impl Default for Limit {
    fn default() -> Self {
        Self(50)
    }
}

impl<'de> Deserialize<'de> for Limit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let limit = u16::deserialize(deserializer)
            .ok()
            .filter(|limit| (1..=MAX_LIST).contains(&(*limit).into()));
        limit
            .map(Self)
            .ok_or_else(|| D::Error::custom(format!("must be a whole number from 1 to {MAX_LIST}")))
    }
}

impl JsonSchema for Limit {
    fn schema_name() -> Cow<'static, str> {
        "Limit".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "The most rows to return; for a list, 50 by default.",
            "type": "integer",
            "minimum": 1,
            "maximum": MAX_LIST,
        })
    }
}

/// A list that is refused as soon as it is too long.
#[derive(JsonSchema)]
#[schemars(inline)]
pub struct List<T>(#[schemars(length(max = 1_000))] pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de, T: Deserialize<'de>> serde::de::Visitor<'de> for List<T> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_seq<A: serde::de::SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element()? {
            if self.0.len() == MAX_LIST {
                return Err(A::Error::custom(format!("may hold at most {MAX_LIST} entries")));
            }
            self.0.push(item);
        }
        Ok(self)
    }
}

/// Passes a message body, `meta` or `result` that is within the limit.
pub fn sized(field: &str, value: Option<Json>) -> Result<Option<Json>, Refusal> {
    match value.as_ref().map(|value| value.as_str().len()) {
        Some(size) if size > Json::MAX_BYTES => Err(Refusal::new(
            Code::TooLarge,
            format!("`{field}` may hold at most 64 KiB of JSON, not {size} bytes"),
        )),
        _ => Ok(value),
    }
}

pub fn positive<T: Default + PartialEq>(
    field: &str,
    value: Option<T>,
) -> Result<Option<T>, Refusal> {
    if value == Some(T::default()) {
        return Err(Refusal::invalid(format!("`{field}` must be above zero")));
    }
    Ok(value)
}

/// Which of `words` a comma-separated `include` names.
pub fn included<const N: usize>(
    include: &Option<String>,
    words: [&str; N],
) -> Result<[bool; N], Refusal> {
    let named = include.iter().flat_map(|list| list.split(',')).filter(|word| !word.is_empty());
    if named.clone().any(|word| !words.contains(&word)) {
        return Err(Refusal::invalid(format!("`include` may name only {}", words.join(", "))));
    }
    Ok(words.map(|word| named.clone().any(|name| name == word)))
}

/// A type that a request's body is read as.
pub trait Content: Sized {
    fn parse(body: &[u8]) -> Result<Self, Refusal>;

    /// Its media type and schema, unless the route takes no body.
    fn describe() -> Option<(&'static str, Describe)>;
}

impl<T: DeserializeOwned + JsonSchema> Content for T {
    fn parse(body: &[u8]) -> Result<Self, Refusal> {
        parse_json(&repaired(body), MAX_NESTING)
    }

    fn describe() -> Option<(&'static str, Describe)> {
        (T::schema_name() != Nothing::schema_name())
            .then_some(("application/json", SchemaGenerator::subschema_for::<T>))
    }
}

/// A JSON body without lone surrogates. One that is not UTF-8 is left for the parser to refuse.
pub fn repaired(body: &[u8]) -> Cow<'_, [u8]> {
    match str::from_utf8(body).map(replace_lone_surrogates) {
        Ok(Cow::Owned(text)) => text.into_bytes().into(),
        _ => body.into(),
    }
}

pub fn parse_json<'a, T: Deserialize<'a>>(
    body: &'a [u8],
    max_nesting: usize,
) -> Result<T, Refusal> {
    let body = match body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).trim_ascii_start() {
        [] => b"{}",
        object @ [b'{', ..] => object,
        _ => return Err(Refusal::invalid("the request's body must be a JSON object")),
    };
    // Counting brackets is much quicker than following strings, and nearly always enough.
    let brackets = body.iter().filter(|byte| matches!(byte, b'[' | b'{')).count();
    if brackets > max_nesting && nesting(body) > max_nesting {
        return Err(Refusal::invalid(format!(
            "JSON may be nested at most {MAX_NESTING} levels deep"
        )));
    }
    // Tracking the path has a cost, so it is done only to explain a failure.
    serde_json::from_slice(body).map_err(|error| {
        let again = serde_path_to_error::deserialize::<_, T>(
            &mut serde_json::Deserializer::from_slice(body),
        );
        again.err().map_or_else(
            || Refusal::invalid(format!("the request's body: {error}")),
            |error| explain("the request's body", &error),
        )
    })
}

pub fn parse_query<T: DeserializeOwned>(query: &str) -> Result<T, Refusal> {
    if percent_decode_str(query).decode_utf8().is_err() {
        return Err(Refusal::invalid("the query string must be UTF-8"));
    }
    let pairs = serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
    serde_path_to_error::deserialize(pairs).map_err(|error| explain("the query string", &error))
}

fn explain(whole: &str, error: &serde_path_to_error::Error<impl Display>) -> Refusal {
    // serde quotes what it could not read, which may be as long as the request.
    let brief = |text: String| match text.char_indices().nth(300) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    };
    let (path, cause) = (brief(error.path().to_string()), brief(error.inner().to_string()));
    Refusal::invalid(if matches!(&*path, "." | "?") {
        format!("{whole}: {cause}")
    } else {
        format!("`{path}`: {cause}")
    })
}
