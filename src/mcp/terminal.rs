//! The four tools of the persistent terminal.

use super::tool::Tool;

pub const TOOLS: &[Tool] = &[];
