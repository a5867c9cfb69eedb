//! Where zsh means something else than bash does.

mod builtins;
mod globs;
mod modifiers;
mod parameter;
mod qualifiers;
