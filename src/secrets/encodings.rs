//! The forms in which programs commonly pass a secret on.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use crate::base::text;

/// What stands for `secret` in a URL, or in hexadecimal or base64 text, wherever in the original it began.
pub fn of(secret: &str) -> Vec<String> {
    let hexadecimal = text::hexadecimal(secret.as_bytes());
    let mut all = vec![hexadecimal.to_uppercase(), hexadecimal];
    for skipped in 0..3 {
        let aligned = &secret.as_bytes()[skipped..];
        all.push(BASE64_STANDARD_NO_PAD.encode(&aligned[..aligned.len() / 3 * 3]));
    }
    let escape = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    all.push(secret.bytes().map(escape).collect());
    all.retain(|encoded| encoded.len() >= 8 && encoded != secret);
    all
}
