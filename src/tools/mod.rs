//! An agent's own tools: its shell, and those for files, searches and MCP.

mod files;
mod follow;
mod mcp;

pub use follow::follow_tool;
