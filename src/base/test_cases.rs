//! Finds the tests in a source file of any common language, by how their lines begin.

use super::text::among;

/// Attributes and decorators that make a test of the function after them, and those that skip it.
const TEST_ATTRIBUTES: [&str; 6] = ["#[test]", "::test]", "::test(", "@Test", "[Fact", "[Test"];
const SKIP_ATTRIBUTES: [&str; 7] = [
    "#[ignore",
    "skip",
    "xfail",
    "@Disabled",
    "@Ignore",
    "[Ignore",
    "Skip =",
];
const DEFINITIONS: [&str; 3] = ["def test", "func Test", "function test"];
/// Functions that take a test's, or a group's, name in quotes.
const DECLARATIONS: &str = "it test specify describe context";
const SKIPPING_STATEMENTS: [&str; 6] = [
    "pytest.skip(",
    "pytest.xfail(",
    "self.skipTest(",
    "t.Skip",
    "this.skip(",
    "skip \"",
];

#[derive(Debug, PartialEq)]
pub struct TestCase {
    pub name: String,
    pub is_skipped: bool,
    /// The lines from its name to the next test's.
    pub body: String,
}

pub fn all_in(source: &str) -> Vec<TestCase> {
    let mut tests: Vec<TestCase> = Vec::new();
    let (mut is_announced, mut is_next_skipped, mut is_rest_skipped) = (false, false, false);
    let is_code = |line: &&str| {
        !["//", "# ", "/*", "* "]
            .iter()
            .any(|start| line.starts_with(start))
    };
    for line in source.lines().map(str::trim).filter(is_code) {
        let has = |marks: &[&str]| marks.iter().any(|mark| line.contains(mark));
        let is_attribute = line.starts_with(['@', '[']) || line.starts_with("#[");
        if is_attribute {
            is_announced |= has(&TEST_ATTRIBUTES);
            is_next_skipped |= has(&SKIP_ATTRIBUTES);
            continue;
        }
        let defined = || {
            let is_test = is_announced
                || DEFINITIONS
                    .iter()
                    .any(|it| line.starts_with(it) || line.contains(&format!(" {it}")));
            Some((
                line.split_once('(')
                    .filter(|_| is_test)?
                    .0
                    .rsplit(' ')
                    .next()?,
                false,
            ))
        };
        if let Some((name, is_skipped)) = declared(line).or_else(defined) {
            tests.push(TestCase {
                name: name.to_owned(),
                is_skipped: is_skipped || is_next_skipped || is_rest_skipped,
                body: String::new(),
            });
            (is_announced, is_next_skipped) = (false, false);
        } else if line.starts_with("class ") || line.starts_with("pytestmark") {
            is_rest_skipped = std::mem::take(&mut is_next_skipped)
                || has(&[".skip", ".xfail"])
                || (is_rest_skipped && tests.is_empty());
        } else if let Some(test) = tests.last_mut() {
            test.is_skipped |= SKIPPING_STATEMENTS
                .iter()
                .any(|start| line.starts_with(start));
            test.body.extend([line, "\n"]);
        }
    }
    tests
}

/// The name in `it("name"`, `test.skip('name'` or `xit "name"`, and whether that form skips.
fn declared(line: &str) -> Option<(&str, bool)> {
    let (call, rest) = line.split_at(line.find(['"', '\'', '`'])?);
    let mut words = call.trim_end_matches([' ', '(']).split('.');
    let function = words.next()?;
    let is_crossed_out = function
        .strip_prefix('x')
        .is_some_and(|it| among(it, DECLARATIONS));
    if !is_crossed_out && !among(function, DECLARATIONS) {
        return None;
    }
    let name = rest[1..].split(&rest[..1]).next()?;
    Some((
        name,
        is_crossed_out || words.any(|word| among(word, "skip todo fixme")),
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn tests_are_found_with_whether_they_are_skipped() {
        for (source, expected) in [
            (
                "@pytest.mark.skip\ndef test_a():\n  pass\nasync def test_b(x):",
                "-test_a test_b",
            ),
            (
                "def test_a():\n  pytest.skip('later')\ndef helper():",
                "-test_a",
            ),
            (
                "pytestmark = pytest.mark.skip\nclass TestA:\n  def test_a(self):",
                "-test_a",
            ),
            (
                "#[test]\nfn a() {\n  it.skip(1);\n}\n#[test]\n#[ignore]\nfn b() {}",
                "a -b",
            ),
            ("func TestA(t *testing.T) {\n  t.Skip()", "-TestA"),
            (
                "it('a', () => {})\ntest.skip(\"b\", f)\nxit 'c' do\n// it('d')",
                "a -b -c",
            ),
            ("@Test\n@Disabled\nvoid a() {", "-a"),
        ] {
            let shown = |test: super::TestCase| {
                format!("{}{}", if test.is_skipped { "-" } else { "" }, test.name)
            };
            let found: Vec<_> = super::all_in(source).into_iter().map(shown).collect();
            assert_eq!(found.join(" "), expected, "{source}");
        }
    }
}
