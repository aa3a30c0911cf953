//! The files under `policy/`, embedded so that the binary needs none beside it.

pub struct Shipped {
    pub name: &'static str,
    pub yaml: &'static str,
    /// The same, as `build.rs` converts it.
    pub json: &'static str,
}

macro_rules! embed {
    ($folder:literal: $($name:literal),*) => {
        &[$(Shipped {
            name: $name,
            yaml: include_str!(concat!("../../policy/", $folder, $name, ".yaml")),
            json: include_str!(concat!(env!("OUT_DIR"), "/", $name, ".json")),
        }),*]
    };
}

/// The first is the default.
pub const POLICIES: &[Shipped] = embed!("": "policy", "workspace");

pub const PACKS: &[Shipped] =
    embed!("packs/": "no-rm", "sr01", "self-protect", "git", "no-delete", "infra", "system");

/// What a top file with no `include` gets, each with what is possible without it.
pub const DEFAULT_PACKS: [(&str, &str); 3] = [
    ("no-rm", "rm deletes for good"),
    ("sr01", "system folders and disks can be wiped"),
    ("self-protect", "a command can change the policy and the audit log"),
];

/// The name by which a policy's first line refers to the schema.
pub const SCHEMA_FILE: &str = "policy.schema.json";
