//! The files under `policy/`, embedded so that the binary needs none beside it.

macro_rules! embed {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../policy/", $folder, $name, ".yaml")))),*]
    };
}

/// By name. The first is the default.
pub const POLICIES: &[(&str, &str)] = embed!("": "policy", "workspace");

pub const PACKS: &[(&str, &str)] =
    embed!("packs/": "no-rm", "sr01", "self-protect", "git", "no-delete", "infra", "system");

/// What a top file with no `include` gets, each with what is possible without it.
pub const DEFAULT_PACKS: [(&str, &str); 3] = [
    ("no-rm", "rm deletes for good"),
    ("sr01", "system folders and disks can be wiped"),
    ("self-protect", "a command can change the policy and the audit log"),
];

/// The name by which a policy's first line refers to the schema.
pub const SCHEMA_FILE: &str = "policy.schema.json";
