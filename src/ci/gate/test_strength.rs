//! Whether a change removes, skips or empties tests.

use crate::base::file_names;

const TESTS: &[&str] = &[
    "#[test]",
    "::test]",
    "def test",
    "func Test",
    "it(",
    "test(",
    "it \"",
    "it '",
    "@Test",
    "[Fact]",
    "function test",
];
const ASSERTIONS: &[&str] = &[
    "assert",
    "Assert",
    "expect(",
    ".should",
    "t.Error",
    "t.Fatal",
    "require.",
    "pytest.raises",
];
const SKIPS: &[&str] = &[
    "#[ignore",
    ".skip",
    ".Skip",
    ".only(",
    ".todo(",
    "xit(",
    "xtest(",
    "xdescribe(",
    "xfail",
    "@skip",
    "@Disabled",
    "@Ignore",
];
const EMPTY: &[&str] = &[
    "assert True",
    "assert!(true)",
    "expect(true)",
    "assertTrue(True)",
    "or True",
];

fn count(source: &str, marks: &[&str]) -> usize {
    let code = source.lines().map(str::trim_start).filter(|line| {
        !["//", "# ", "/*", "#a", "#d", "import ", "from "]
            .iter()
            .any(|start| line.starts_with(start))
    });
    let starts_word = |line: &str, at: usize, mark: &str| {
        !(mark.starts_with(['i', 'x', 't']) && line[..at].ends_with(char::is_alphanumeric))
    };
    code.map(|line| {
        marks
            .iter()
            .map(|mark| {
                line.match_indices(mark)
                    .filter(|(at, _)| starts_word(line, *at, mark))
                    .count()
            })
            .sum::<usize>()
    })
    .sum()
}

pub fn weakening(path: &str, before: &str, after: &str) -> Option<&'static str> {
    let holds_tests = (file_names::is_test_file(path) && !file_names::is_snapshot(path))
        || before.contains("#[test]");
    let change = |marks| count(after, marks).cmp(&count(before, marks));
    if !holds_tests {
        None
    } else if change(TESTS).is_lt() {
        Some("loses a test")
    } else if change(SKIPS).is_gt() {
        Some("skips a test")
    } else if change(ASSERTIONS).is_lt() || change(EMPTY).is_gt() {
        Some("loses an assertion")
    } else {
        None
    }
}
