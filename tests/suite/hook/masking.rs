//! Secrets in what a call has printed.

use crate::support::*;

const TOKEN: &str = "k3v9x1m7q2w8z5n4";

fn ended(sandbox: &Sandbox, tool: &str, input: Value, output: Value) -> Value {
    let mut payload = sandbox.payload(tool, input);
    payload["hook_event_name"] = "PostToolUse".into();
    payload["tool_response"] = output;
    payload
}

fn answer(sandbox: &Sandbox, payload: &Value) -> Value {
    serde_json::from_str(&stdout(&sandbox.hook(payload).code(0))).unwrap_or_default()
}

/// What the model sees of a command's output, if that is not the output itself.
fn masked(sandbox: &Sandbox, printed: &str) -> Option<String> {
    let payload = ended(
        sandbox,
        "Bash",
        json!({ "command": "acme-tool" }),
        json!({ "stdout": printed }),
    );
    let answer = answer(sandbox, &payload);
    answer["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
        .as_str()
        .map(str::to_owned)
}

fn with_secrets() -> Sandbox {
    let mut sandbox = Sandbox::clean();
    sandbox.write(
        "api/.env.local",
        "CACHE_URL=redis://app:Zq81%2Fkd0Pw@cache/0\nMAIL_PASSWORD=sunflower\nSIGNING_SECRET='a\"b9\\\\Xk27Lm04'\n\
        AUTH_STRATEGY=credentials\nSESSION_KEY=user_session_v2\nTOKEN_EXPIRE_MINUTES=10080\nDB_PASSWORD=postgres\n\
        GOOGLE_APPLICATION_CREDENTIALS=/tmp/Key2026Abc\n",
    );
    sandbox.write("config/master.key", "0f3a9c17be5d42a8b6e1d7c4f9a2b835\n");
    sandbox.set_env("PAYMENT_SECRET", "r8w2k5n1p7x4z9");
    sandbox.hook(&sandbox.event("UserPromptSubmit")).code(0);
    sandbox
}

#[test]
fn each_mask_names_its_secret_and_the_rest_stays() {
    let sandbox = with_secrets();
    let key = format!(
        "-----BEGIN {0} KEY-----\n{1}\n-----END {0} KEY-----",
        "PRIVATE", "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7"
    );
    for (printed, seen) in [
        (
            format!("é token={TOKEN};\r\n"),
            "é token=[masked by hookgate: API_TOKEN];\r\n",
        ),
        (
            "{ key: 'r8w2k5n1p7x4z9' }".into(),
            "{ key: '[masked by hookgate: PAYMENT_SECRET]' }",
        ),
        (
            "redis://app:Zq81%2Fkd0Pw@cache".into(),
            "redis://app:[masked by hookgate: CACHE_URL]@cache",
        ),
        (
            "password Zq81/kd0Pw".into(),
            "password [masked by hookgate: CACHE_URL]",
        ),
        (
            "MAIL_PASSWORD:  sunflower, a sunflower".into(),
            "MAIL_PASSWORD:  [masked by hookgate: MAIL_PASSWORD], a sunflower",
        ),
        (
            r#"{"s":"a\"b9\\\\Xk27Lm04"}"#.into(),
            r#"{"s":"[masked by hookgate: SIGNING_SECRET]"}"#,
        ),
        (
            "data: azN2OXgxbTdxMnc4ejVuNA==".into(),
            "data: [masked by hookgate: API_TOKEN]NA==",
        ),
        (
            "0f3a9c17be5d42a8b6e1d7c4f9a2b835".into(),
            "[masked by hookgate: master.key]",
        ),
        (
            format!("{key} and {}.", fake_token()),
            "-----BEGIN PRIVATE KEY-----[masked by hookgate: a private key]-----END PRIVATE KEY----- and [masked by hookgate: a GitHub token].",
        ),
    ] {
        assert_eq!(masked(&sandbox, &printed).as_deref(), Some(seen));
    }
}

#[test]
fn a_secret_is_found_however_it_is_escaped_or_embedded() {
    let sandbox = Sandbox::clean();
    sandbox.write(
        ".env",
        r#"APP_KEY=base64:/T/rPJJ8x2Qk9w+Zr4Lm=
SECRET_KEY='$k#9v&2m@q!7z(wä'
NEXT_SECRET="ab\$cd8Yk2LmQ8"
ADMIN_PW=Summer2024!
JDBC=jdbc:postgresql://h/d?user=a&password=Hq82nVx0Lr
SQL="Server=h;Password=Sq7kQ2mZx9;"
CLIENT='{"id": "web", "client_secret": "Zk2Lw9Qp4Xn7"}'
SENTRY_DSN=https://9f3a9c17be5d42a8b6e1d7c4@sentry.invalid/1
ADO="Server=h;Password=Ab3,Zx9&p4wQq;"
LIBPQ="host=h password=marigold dbname=d"
APPLE_PASSWORD=qhzk-wmxn-rtvb-plda
A_PASSWORD=sunflower
B_PASSWORD=sunflower
"#,
    );
    for (before, secret, after, name) in [
        ("\"", r"base64:\/T\/rPJJ8x2Qk9w+Zr4Lm=", "\"", "APP_KEY"),
        ("", "/T/rPJJ8x2Qk9w%2BZr4Lm%3D", "%20", "APP_KEY"),
        ("\\\"", r"$k#9v\u00262m@q!7z(w\u00e4", "\\\"", "SECRET_KEY"),
        ("?k=", "%24k%239v%262m%40q!7z(w%C3%A4", "", "SECRET_KEY"),
        ("&lt;", "$k#9v&amp;2m@q!7z(wä", "&gt;", "SECRET_KEY"),
        ("", "ab$cd8Yk2LmQ8", "", "NEXT_SECRET"),
        ("\x1b[1;32m", "Summer2024!", "\x1b[0m", "ADMIN_PW"),
        ("mysql -p", "Summer2024!", "", "ADMIN_PW"),
        ("password=", "Hq82nVx0Lr", "", "JDBC"),
        ("Password=", "Sq7kQ2mZx9", ";", "SQL"),
        ("", "Zk2Lw9Qp4Xn7", "", "CLIENT"),
        ("//", "9f3a9c17be5d42a8b6e1d7c4", "@", "SENTRY_DSN"),
        ("", "Ab3,Zx9&p4wQq", "", "ADO"),
        ("password=", "marigold", " dbname", "LIBPQ"),
        ("", "qhzk-wmxn-rtvb-plda", "", "APPLE_PASSWORD"),
        ("B_PASSWORD=", "sunflower", "", "B_PASSWORD"),
    ] {
        assert_eq!(
            masked(&sandbox, &format!("{before}{secret}{after}")),
            Some(format!("{before}[masked by hookgate: {name}]{after}"))
        );
    }
}

#[test]
fn names_paths_and_fillers_under_a_secrets_name_are_left_alone() {
    let sandbox = Sandbox::clean();
    let values = [
        (
            "PASSWORD_HASHER",
            "django.contrib.auth.hashers.Argon2PasswordHasher",
        ),
        ("JWT_PRIVATE_KEY", "storage/oauth-private.key"),
        ("TOKEN_MODEL", "gpt-4o-2024-08-06"),
        ("A_SECRET", "0000000000000000"),
        ("B_SECRET", "0123456789abcdef"),
        ("A_PASSWORD", "shop_development"),
        ("B_PASSWORD", "shopware6dev"),
        ("B_USER", "shopware6dev"),
        (
            "CLASS",
            "sk-folding-cube-container-wrapper-large-2x-variant",
        ),
    ];
    sandbox.write(
        ".env",
        values
            .map(|(name, value)| format!("{name}={value}\n"))
            .concat(),
    );
    assert_eq!(masked(&sandbox, &values.map(|it| it.1).join(" ")), None);
}

#[test]
fn ordinary_output_is_left_alone() {
    let sandbox = with_secrets();
    let printed = "AUTH_STRATEGY=credentials user_session_v2 10080 DB_PASSWORD=postgres sunflower /tmp/Key2026Abc \
        postgres://localhost/app_development commit 9fceb02d0ae598e95dc970b74767f19372d61af8";
    assert_eq!(masked(&sandbox, printed), None);
}

#[test]
fn a_value_that_the_repository_has_is_no_secret() {
    let sandbox = with_secrets();
    sandbox.sh("cp .env .env.example; git add .env.example; git commit -qm Example");
    assert_eq!(masked(&sandbox, TOKEN), None);
}

#[test]
fn reads_and_mcp_tools_keep_their_shape() {
    let sandbox = Sandbox::clean();
    let read = |content: &str| json!({ "type": "text", "file": { "content": content, "numLines": 1, "base64": TOKEN } });
    let parts = |text: &str| json!([{ "type": "text", "text": text }]);
    for (tool, shape) in [
        ("Read", &read as &dyn Fn(&str) -> Value),
        ("mcp__logs__tail", &parts),
    ] {
        let payload = ended(
            &sandbox,
            tool,
            json!({ "file_path": "debug.log" }),
            shape(TOKEN),
        );
        let output = &answer(&sandbox, &payload)["hookSpecificOutput"]["updatedToolOutput"];
        assert_eq!(*output, shape("[masked by hookgate: API_TOKEN]"));
    }
}

#[test]
fn the_person_is_told_once_of_a_secret_that_a_failing_command_showed() {
    let sandbox = Sandbox::clean();
    let mut payload = sandbox.bash_payload("acme-tool");
    payload["hook_event_name"] = "PostToolUseFailure".into();
    payload["error"] = format!("Exit code 1\nbad token {TOKEN}").into();
    let told = answer(&sandbox, &payload).to_string();
    assert!(
        told.contains("printed API_TOKEN")
            && !told.contains(TOKEN)
            && !told.contains("hookSpecificOutput"),
        "{told}"
    );
    assert_eq!(answer(&sandbox, &payload), Value::Null);
}

#[test]
fn what_the_person_or_the_policy_lets_the_model_see_is_not_masked() {
    for policy in [
        "[guards]\nsecrets = 'off'",
        "[guards]\nsecrets = 'warn'",
        "[[exemptions]]\nrule = 'secrets'\npath = '.env'",
    ] {
        let sandbox = Sandbox::clean();
        sandbox.policy(policy);
        assert_eq!(masked(&sandbox, TOKEN), None, "{policy}");
    }
    let sandbox = Sandbox::clean();
    let refusal = sandbox.blocks("cat .env");
    sandbox.write(
        "~/transcript.jsonl",
        format!("{}\n", typed(&format!("approve {}", code_in(&refusal)))),
    );
    sandbox.allows("cat .env");
    let payload = ended(
        &sandbox,
        "Bash",
        json!({ "command": "cat .env" }),
        json!({ "stdout": TOKEN }),
    );
    assert_eq!(answer(&sandbox, &payload), Value::Null);
    assert!(masked(&sandbox, TOKEN).is_some());
}

#[test]
fn a_mask_may_not_be_written_into_a_file() {
    let sandbox = Sandbox::clean();
    let line = format!("token = '{}'\n", masked(&sandbox, TOKEN).unwrap());
    sandbox.refuses("secrets/mask", &format!("echo \"{line}\" >> src/app.py"));
    let write = json!({ "file_path": sandbox.path("settings.py"), "content": line });
    sandbox
        .tool("Write", write)
        .code(2)
        .stderr(contains("secrets/mask"));
    sandbox.write("notes.md", &line);
    let edit = json!({ "file_path": sandbox.path("notes.md"), "old_string": "token", "new_string": "key" });
    sandbox.tool("Edit", edit).code(0);
}
