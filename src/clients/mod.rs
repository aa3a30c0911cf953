//! What each MCP client expects of a config and of a hook.
