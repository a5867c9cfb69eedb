//! Arguments on the first line, for a team's spec on the other lines and for a built-in one.
#![no_main]

use hookgate::action::ToolCall;
use hookgate::policy::PolicyFile;
use hookgate::policy::layers::Layer;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (arguments, spec) = text.split_once('\n').unwrap_or((text, ""));
    let path = std::path::Path::new("hookgate.toml");
    if let Ok(layer) = Layer::parse(path, format!("[programs.tool]\n{spec}").into_bytes()) {
        let mut policy = PolicyFile::default();
        policy.absorb(layer.file, path);
        hookgate_fuzz::judge_call(&ToolCall::bash(&format!("tool {arguments}")), &policy);
    }
    let built_in = hookgate::spec::all_built_in();
    let picked = text.bytes().map(usize::from).sum::<usize>() % built_in.len();
    let name = built_in[picked].names().next().unwrap_or_default();
    hookgate_fuzz::judge(&format!("{name} {arguments}"));
});
