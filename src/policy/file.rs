//! A policy file as it is written. The JSON Schema is made from these types, so their doc comments
//! are what an editor shows.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer};

use crate::effects::Shape;

/// A forge-bash policy: what is blocked, and how commands are recorded.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "keys such as `version:` and `blocks:`")]
#[schemars(title = "forge-bash policy")]
pub struct File {
    /// The version of this format.
    #[schemars(extend("enum" = [1, "1"]))]
    pub version: Text,
    /// Packs by name, and files by relative path. Left out of a top file: no-rm, sr01, self-protect.
    #[serde(default)]
    pub include: List<Text>,
    /// The rules. Each refuses the commands that it matches.
    pub blocks: Option<Vec<Rule>>,
    /// Where and how commands are recorded.
    pub audit: Option<Audit>,
}

/// Declares a struct that has every matcher, after its own fields. Flattening a shared struct
/// would cost the errors their line numbers and unknown keys their errors.
macro_rules! with_matchers {
    ($(#[$meta:meta])* $name:ident { $($own:tt)* }) => {
        #[derive(Deserialize, JsonSchema)]
        $(#[$meta])*
        pub struct $name {
            $($own)*
            /// Globs on the base name of the program.
            #[serde(default)]
            pub program: List<Text>,
            /// The leading operands, after the program's own options: `push`, or `stash drop`.
            #[serde(default)]
            pub subcommand: List<Text>,
            /// Any of these flags. Clusters and abbreviations count; nothing after `--` does.
            #[serde(default)]
            pub flags: List<Text>,
            /// Globs on the operands, resolved against the working directory.
            #[serde(default)]
            pub paths: List<Text>,
            /// Regexes, searched for in each argument.
            #[serde(default)]
            pub args: List<Text>,
            /// Regexes, searched for in a heredoc or other known text on the program's input.
            #[serde(default)]
            pub stdin: List<Text>,
            /// Globs on the paths that are written, truncated, moved or deleted.
            #[serde(default)]
            pub writes: List<Text>,
            /// Globs on the paths that are moved away or deleted.
            #[serde(default)]
            pub removes: List<Text>,
            /// A way of running things that no program name describes.
            #[serde(default)]
            pub shape: List<Shape>,
            /// `local`: not inside ssh, docker exec or kubectl exec.
            #[serde(default)]
            pub scope: List<Scope>,
        }
    };
}

with_matchers! {
    /// The matchers must all hold.
    #[serde(deny_unknown_fields, expecting = "a rule, with `id:`, `message:` and a matcher")]
    Rule {
        /// Names the rule in refusals and in the audit log.
        pub id: Text,
        /// Why the command is refused.
        pub message: Text,
        /// What to do in its place. May hold `{self}` and `{operands}`.
        pub instead: Option<Text>,
        /// Exceptions: the rule doesn't apply where all the matchers of one of these hold.
        #[serde(default)]
        pub unless: List<Matchers>,
        /// Commands that `forge-bash policy validate` tries on this rule. They are never run.
        pub examples: Option<Examples>,
    }
}

with_matchers! {
    #[serde(deny_unknown_fields, expecting = "matchers, such as `flags: [--dry-run]`")]
    Matchers {}
}

impl Rule {
    pub fn take_matchers(&mut self) -> Matchers {
        use std::mem::take;
        Matchers {
            program: take(&mut self.program),
            subcommand: take(&mut self.subcommand),
            flags: take(&mut self.flags),
            paths: take(&mut self.paths),
            args: take(&mut self.args),
            stdin: take(&mut self.stdin),
            writes: take(&mut self.writes),
            removes: take(&mut self.removes),
            shape: take(&mut self.shape),
            scope: take(&mut self.scope),
        }
    }
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Local,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "`blocks:` and `allows:`")]
pub struct Examples {
    /// Commands that the rule must block.
    #[serde(default)]
    pub blocks: List<Text>,
    /// Commands that the rule must leave alone.
    #[serde(default)]
    pub allows: List<Text>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "settings such as `path:`")]
pub struct Audit {
    /// The log. Default: ~/.local/state/forge-bash/audit.jsonl, under $XDG_STATE_HOME where set.
    pub path: Option<Text>,
    /// The size in MiB at which a new file is begun. Default: 100.
    pub rotate_mb: Option<Text>,
    /// Rotated files are deleted after this many days. Default: never.
    pub keep_days: Option<Text>,
    /// What to leave out of the log: `secrets` for the built-in set, or regexes. Default: nothing.
    #[serde(default)]
    pub redact: List<Text>,
}

/// A scalar as text, whatever YAML takes it for: `-9` is a flag, and `true` a program.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub struct Text(pub String);

/// One value or a list of them; `None` where the key is left out.
#[derive(Debug)]
pub struct List<T>(pub Option<Vec<T>>);

impl<T> List<T> {
    pub fn items(&self) -> &[T] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OneOrMany(PhantomData)).map(|items| Self(Some(items)))
    }
}

struct OneOrMany<T>(PhantomData<T>);

macro_rules! visit_as_text {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E: de::Error>(self, value: $type) -> Result<Vec<T>, E> {
            T::deserialize(value.to_string().into_deserializer()).map(|one| vec![one])
        })*
    };
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for OneOrMany<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value or a list")
    }

    visit_as_text!(visit_str: &str, visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E: de::Error>(self) -> Result<Vec<T>, E> {
        Err(E::custom("this key has no value: give it one, or take it out. A lone ~ needs quotes"))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Vec<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(|one| vec![one])
    }
}

impl JsonSchema for Text {
    fn schema_name() -> Cow<'static, str> {
        "Text".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "number", "boolean"] })
    }
}

impl<T: JsonSchema> JsonSchema for List<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("{}List", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let one = generator.subschema_for::<T>();
        json_schema!({ "anyOf": [one, { "type": "array", "items": one }] })
    }
}

/// The JSON Schema of a policy file, in the draft that editors know best.
pub fn schema() -> String {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    format!("{:#}\n", generator.into_root_schema_for::<File>().as_value())
}
