//! The system's names as text, and back, without losing the bytes that are not UTF-8.

use std::ffi::OsStr;
use std::path::PathBuf;

use crate::platform;

/// Bytes of a file name that are not UTF-8 are kept as this code point plus the byte.
const RAW_BYTE: u32 = 0x10_FE00;

/// Text from the system that need not be a path.
pub fn verbatim(name: impl AsRef<OsStr>) -> String {
    let mut text = String::new();
    for chunk in name.as_ref().as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| raw_byte(byte)));
    }
    text
}

pub fn raw_byte(byte: u8) -> char {
    char::from_u32(if byte.is_ascii() { 0 } else { RAW_BYTE } + u32::from(byte)).unwrap_or_default()
}

/// A path in a container or on another machine, where Windows' spellings mean nothing.
pub fn to_posix_path(text: &str) -> PathBuf {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match u32::from(character)
            .checked_sub(RAW_BYTE)
            .and_then(|byte| u8::try_from(byte).ok())
        {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    platform::os_string(bytes).into()
}
