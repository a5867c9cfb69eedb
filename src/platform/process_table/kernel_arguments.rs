//! What macOS answers to `KERN_PROCARGS2`: a count, the program's path, padding, the arguments and the environment.

/// The arguments alone.
pub fn parse(answer: &[u8]) -> Vec<String> {
    let Some((count, rest)) = answer.split_first_chunk() else {
        return Vec::new();
    };
    let after_path = rest.split(|byte| *byte == 0).skip(1);
    after_path
        .skip_while(|padding| padding.is_empty())
        .take(u32::from_ne_bytes(*count) as usize)
        .map(|argument| String::from_utf8_lossy(argument).into_owned())
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_path_the_padding_and_the_environment_are_left_out() {
        let answer = [
            &3u32.to_ne_bytes()[..],
            b"/bin/node\0\0\0node\0\0a b.js\0TOKEN=x\0",
        ]
        .concat();
        assert_eq!(super::parse(&answer), ["node", "", "a b.js"]);
        assert!(super::parse(&answer[..3]).is_empty());
    }
}
