//! What `echo` and `printf` print.

use crate::base::bounds::MAX_TEXT;
use crate::base::text::{self, unescape};
use crate::base::{Arg, joined};

pub fn echo(args: &[Arg]) -> String {
    let is_flag = |arg: &&Arg| {
        arg.len() > 1
            && arg
                .strip_prefix('-')
                .is_some_and(|flags| flags.chars().all(|c| "neE".contains(c)))
    };
    let flags = joined(args.iter().take_while(is_flag));
    let line = joined(args.iter().skip_while(is_flag));
    (if flags.contains('e') {
        unescape(&line)
    } else {
        line
    }) + if flags.contains('n') { "" } else { "\n" }
}

pub fn printf(args: &[Arg]) -> String {
    let mut values = args.iter().skip_while(|arg| arg.text == "--");
    let format = unescape(values.next().map_or("", |format| format));
    let mut values = values.peekable();
    let mut output = String::new();
    loop {
        let mut rest = format.as_str();
        let mut consumed = false;
        while let Some((before, after)) = rest.split_once('%') {
            output.push_str(before);
            let mut letters = after
                .trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.*".contains(c))
                .chars();
            let precision = after
                .strip_prefix('.')
                .and_then(|digits| digits.split('s').next()?.parse().ok());
            let conversion = letters.next();
            rest = letters.as_str();
            if conversion == Some('%') {
                output.push('%');
                continue;
            }
            consumed = true;
            let value = values.next().map_or("", |value| value);
            match conversion {
                Some('b') => output.push_str(&unescape(value)),
                Some('q') => output.push_str(&text::quote(value)),
                _ => output.extend(value.chars().take(precision.unwrap_or(usize::MAX))),
            }
        }
        output.push_str(rest);
        if !consumed || values.peek().is_none() || output.len() > MAX_TEXT {
            return output;
        }
    }
}
