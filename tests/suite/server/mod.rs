//! The MCP server and the one-shot tool.
