//! Hosting platforms and deployment frameworks, as a table.

use super::verbs::{Verb, classify};
use super::{DESTROY, target};
use crate::effects::{Database, Effect, How, Impact, Target};
use crate::programs::database::clients::{act, converse};
use crate::programs::database::connection;
use crate::programs::database::sql::{Dialect, Session};
use crate::programs::options::Options;
use crate::programs::{Program, remote};
use crate::process::{Invocation, Process, Site, joined};
use crate::world::Stream;
use crate::world::credentials::setting;
use crate::world::pattern::any_of;
use crate::world::text::among;

pub const PROGRAMS: &[Program] = &[(
    "vercel vc netlify ntl fly flyctl heroku wrangler firebase railway supabase serverless sls sst cdk cdktf sam eb \
     copilot amplify kamal cap dep doctl eksctl argocd render turso pscale neon neonctl convex eas dokku nomad stripe hcloud linode-cli kops",
    follow,
)];

/// Patterns match the command's words joined by `:`, as in `apps:destroy:NAME`.
struct Platform {
    names: &'static str,
    /// Flags whose value names the environment.
    naming: &'static str,
    /// A settings file and its key that name the environment otherwise.
    configured: (&'static str, &'static str),
    /// Commands that go to production when no environment is named.
    defaults_to_production: &'static str,
    destroys: &'static str,
    /// Commands that stay on this machine.
    local: &'static str,
}

const ANY: Platform = Platform {
    names: "",
    naming: "--stage -s --env -e --environment --profile --config-env --stack-name --app -a --context --name",
    configured: ("", ""),
    defaults_to_production: "",
    destroys: "destroy* remove delete:* delete terminate* *:cluster:delete* databases:delete*",
    local: "",
};

const PLATFORMS: &[Platform] = &[
    Platform {
        names: "vercel vc",
        naming: "--target",
        defaults_to_production: "promote* rollback*",
        destroys: "project*:rm* project*:remove* remove:* rm:*",
        ..ANY
    },
    Platform { names: "netlify ntl", naming: "--context --site", destroys: "sites:delete*", ..ANY },
    Platform {
        names: "fly flyctl",
        naming: "-a --app -c --config",
        configured: ("fly.toml", "app"),
        defaults_to_production: "*",
        destroys: "destroy* apps:destroy* apps:delete* vol*:destroy* vol*:delete*",
        local: "config:save",
    },
    Platform {
        names: "heroku dokku",
        naming: "-a --app -r --remote",
        defaults_to_production: "*",
        destroys: "destroy* apps:destroy* addons:destroy* pg:reset*",
        local: "git:* local* pg:backups:*",
        ..ANY
    },
    Platform {
        names: "wrangler",
        naming: "--env -e --branch",
        defaults_to_production: "deploy* publish* rollback* secret:* versions:deploy* pages:deploy* d1:migrations:apply*",
        destroys: "delete* d1:delete* r2:bucket:delete* kv:namespace:delete* pages:project:delete*",
        ..ANY
    },
    Platform {
        names: "firebase",
        naming: "-P --project",
        configured: (".firebaserc", "default"),
        defaults_to_production: "deploy*",
        destroys: "firestore:delete* database:remove* firestore:databases:delete*",
        local: "emulators:* use*",
    },
    Platform {
        names: "railway",
        naming: "-e --environment",
        defaults_to_production: "up* redeploy* down*",
        local: "environment*",
        ..ANY
    },
    Platform {
        names: "supabase",
        naming: "--project-ref",
        defaults_to_production: "db:push* functions:deploy* secrets:*",
        destroys: "projects:delete*",
        local: "start stop* migration:new* migration:up gen:*",
        ..ANY
    },
    Platform { names: "kamal", naming: "-d --destination", defaults_to_production: "deploy redeploy rollback*", ..ANY },
    Platform { names: "convex", defaults_to_production: "deploy", ..ANY },
    Platform { names: "eas", naming: "--branch --channel", defaults_to_production: "submit", ..ANY },
    Platform { names: "turso pscale neon neonctl", destroys: "db:destroy* database*:delete* projects:delete*", ..ANY },
    Platform { names: "sam serverless sls", local: "local:* invoke:local* offline*", ..ANY },
    Platform {
        names: "hcloud linode-cli kops",
        destroys: "server:delete* volume*:delete* linodes:delete* lke:cluster-delete* delete:cluster*",
        ..ANY
    },
    Platform { names: "nomad", naming: "-namespace -address -region", destroys: "volume:delete*", ..ANY },
    Platform { names: "argocd", destroys: "cluster:rm*", ..ANY },
];
const LOCAL: &str = "build dev package init login logout link pull serve types new";
const SWITCHES: &str = "--prod --production --live --yes -y --force -f --all --remote --local --linked --dry-run --prebuilt --json \
    --detach --remote-only --no-backup --preview --build --verbose --debug";

fn follow(process: &mut Process, invocation: &Invocation) {
    let platform = PLATFORMS.iter().find(|platform| among(invocation.name, platform.names)).unwrap_or(&ANY);
    if let ("railway", [verb, rest @ ..]) = (invocation.name, invocation.args)
        && verb.text == "run"
    {
        let options = Options::leading(rest, "-e --environment -s --service");
        return connection::run_in_environment(process, options.value("-e --environment"), &options.operands);
    }
    let options = Options::greedy(invocation.args, SWITCHES);
    let command = joined(&options.operands).replace(' ', ":");
    if options.has("--dry-run -h --noDeploy --no-execute-changeset --build-only") || command.starts_with("help") {
        return;
    }
    let mut targets = environment(process, invocation, platform, &options);
    if targets.is_empty()
        || among(invocation.name, "fly flyctl heroku") && any_of("deploy*", &command)
        || invocation.name == "firebase"
    {
        targets.extend(any_of(platform.defaults_to_production, &command).then_some(Target::Default));
    }
    if follow_database(process, invocation.name, &command, &options, &targets) {
        return;
    }
    let deploys_bare = among(invocation.name, "vercel vc") && (command.is_empty() || command.starts_with('.'));
    let verb = if deploys_bare || command.starts_with("scale:count") {
        Some(Verb::Change)
    } else {
        classify(command.split([':', '-']))
    };
    match verb {
        _ if any_of("auth:token tokens:create*", &command) => process.print_secret(invocation.name),
        _ if among(invocation.name, "vercel vc") && command.starts_with("env:pull") => {
            // Without `--yes` it asks before it overwrites a file.
            let how = if invocation.mentions("-y --yes") { How::Replace } else { How::Touch };
            let named = invocation.args.iter().find(|arg| arg.contains(".env"));
            process.write(named.map_or(".env.local", |file| file), how, Stream::unknown())
        }
        _ if any_of(platform.local, &command)
            || among(command.split(':').next().unwrap_or_default(), LOCAL)
            || options.has("--local") =>
        {
            process.emit(Effect::Mutate)
        }
        _ if any_of(platform.destroys, &command) => process.emit(Effect::Irreversible(DESTROY)),
        _ if command.starts_with("ssh:console") => {
            remote::run_on(process, invocation.name, targets, options.value("-C --command").unwrap_or_default())
        }
        _ if invocation.name == "heroku" && options.word(0).starts_with("run") => {
            remote::run_on(process, "Heroku", targets, &joined(options.from(1)))
        }
        Some(Verb::Change) => process.emit(Effect::Change(targets)),
        Some(Verb::Read) => {}
        None if any_of("ps releases config apps addons domains pg secrets env", &command) => {}
        None => process.emit(Effect::Unknown),
    }
}

fn environment(process: &mut Process, invocation: &Invocation, platform: &Platform, options: &Options) -> Vec<Target> {
    let mut targets: Vec<_> =
        options.values(platform.naming).map(|name| Target::named("environment", &**name)).collect();
    if options.has("--prod --production --live")
        || (options.has("-p") && among(invocation.name, "netlify ntl"))
        || options.value("--branch").is_some_and(|branch| among(branch, "main master"))
    {
        targets.push(Target::named("environment", "production"));
    }
    if targets.is_empty() && !platform.configured.0.is_empty() {
        let settings = process.read(platform.configured.0).unwrap_or_default();
        let configured = settings.lines().filter_map(setting).find(|(key, _)| *key == platform.configured.1);
        targets.extend(configured.map(|(_, name)| Target::named("app", name)));
        targets.push(Target::Default);
    }
    let names_by_operand = among(invocation.name, "cdk cdktf eb cap dep argocd eksctl doctl fly flyctl turso pscale")
        || among(options.word(0), "env alias domains");
    let operands = options.operands.iter().filter(|word| {
        names_by_operand && !word.contains('=') && !word.starts_with(char::is_uppercase) || invocation.name == "cdk"
    });
    targets.extend(operands.map(|word| Target::named("name", &**word)));
    if among(invocation.name, "cdk cdktf sam serverless sls sst eb copilot amplify eksctl") {
        targets.extend(target(process, "profile", options, "--profile", "AWS_PROFILE"));
    }
    targets
}

/// Follows the commands that reach a platform's database; `false` for any other.
fn follow_database(process: &mut Process, tool: &str, command: &str, options: &Options, targets: &[Target]) -> bool {
    let is_local = match tool {
        "wrangler" => !options.has("--remote"),
        "supabase" => !options.has("--linked") && matches!(process.site(), Site::Local),
        _ => false,
    };
    let mut database = match options.value("--db-url") {
        Some(url) => connection::address(process, url),
        None if is_local => Database::default(),
        None => Database::hosted(tool, targets.to_vec()),
    };
    match tool {
        _ if any_of("d1:execute* pg:psql* db:shell* db:query* shell:*", command) => {
            database.targets.retain(|target| *target != Target::Default || tool == "heroku");
            let inline = options.operands.last().filter(|last| last.contains(' '));
            converse(
                process,
                Session::new(database, Dialect::Other),
                options.values("--command -c").chain(inline),
                options.values("--file -f"),
            );
        }
        "supabase" if command == "db:reset" || (command == "stop" && options.has("--no-backup")) => {
            act(process, "a reset", Impact::Destroy, database)
        }
        "wrangler" if command.starts_with("d1:migrations:apply") && is_local => {
            act(process, "a migration", Impact::Write, database)
        }
        _ => return false,
    }
    true
}
