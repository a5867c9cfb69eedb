//! A program may print a secret escaped for JSON, a URL, HTML or a shell, or in colour. Each library escapes other
//! letters, so the text is unescaped, and searched again.

use std::ops::Range;

use percent_encoding::percent_decode_str;

const OPENERS: [char; 4] = ['\\', '%', '&', '\x1b'];
const ENTITIES: [(&str, char); 7] = [
    ("&amp;", '&'),
    ("&lt;", '<'),
    ("&gt;", '>'),
    ("&quot;", '"'),
    ("&#34;", '"'),
    ("&#39;", '\''),
    ("&#x27;", '\''),
];

/// Where an escape ends in each of the two texts.
struct Escape {
    end: usize,
    original_end: usize,
    is_a_colour: bool,
}

pub struct Unescaped {
    pub text: String,
    escapes: Vec<Escape>,
}

/// The length of the escape with which `text` begins, and its letter. A colour has none.
fn escape_at(text: &str) -> Option<(usize, Option<char>)> {
    let hexadecimal = |range| u32::from_str_radix(text.get(range)?, 16).ok();
    match text.as_bytes() {
        [b'\\', b'u', ..] => Some((6, Some(char::from_u32(hexadecimal(2..6)?)?))),
        [b'\\', next, ..] if next.is_ascii_punctuation() || *next == b' ' => {
            Some((2, Some(char::from(*next))))
        }
        [b'%', ..] => {
            let length = 3 * (hexadecimal(1..3)? as u8).leading_ones().max(1) as usize;
            let decoded = percent_decode_str(text.get(..length)?).decode_utf8().ok()?;
            Some((length, Some(decoded.parse().ok()?)))
        }
        [b'\x1b', b'[', rest @ ..] => {
            let length = rest.iter().position(|it| !b"0123456789;".contains(it))?;
            (rest[length] == b'm').then_some((length + 3, None))
        }
        _ => ENTITIES
            .iter()
            .find(|(entity, _)| text.starts_with(entity))
            .map(|(entity, letter)| (entity.len(), Some(*letter))),
    }
}

impl Unescaped {
    /// `None` if `original` has no escape.
    pub fn of(original: &str) -> Option<Self> {
        let (mut text, mut escapes, mut copied) = (String::new(), Vec::new(), 0);
        let is_opener = |(_, byte): &(usize, u8)| OPENERS.contains(&char::from(*byte));
        for (at, _) in original.bytes().enumerate().filter(is_opener) {
            if let Some((length, letter)) = escape_at(&original[at..]).filter(|_| at >= copied) {
                text.push_str(&original[copied..at]);
                text.extend(letter);
                copied = at + length;
                escapes.push(Escape {
                    end: text.len(),
                    original_end: copied,
                    is_a_colour: letter.is_none(),
                });
            }
        }
        (copied > 0).then(|| Self {
            text: text + &original[copied..],
            escapes,
        })
    }

    /// Where a part of the text stood in the original, without the colours around it.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let place = |at: usize, passes_colours: bool| {
            let passed = self.escapes.partition_point(|it| {
                it.end < at || (it.end == at && (passes_colours || !it.is_a_colour))
            });
            let last = self.escapes[..passed].last();
            last.map_or(at, |last| last.original_end + at - last.end)
        };
        place(range.start, true)..place(range.end, false)
    }
}
