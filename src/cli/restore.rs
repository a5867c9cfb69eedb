//! `undo`, `rewind` and `redo`.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::timeline::{self, Project};
use crate::base::{dirs, text};
use crate::effects::{Restore, Restoring};
use crate::git::refs::Target;
use crate::judge::undoing;
use crate::net::model::{Change, Operation, Standing, State, Subject};
use crate::net::restoring::execution::{self, Report};
use crate::net::restoring::plan::{Course, Plan, Step};
use crate::net::restoring::selection::{self, Selection};
use crate::net::{self, migration, restoring, store, wording};
use crate::world::{Scene, World};

/// A longer plan is cut short, except in a dry run.
const MAX_SHOWN_STEPS: usize = 40;
const MAX_LISTED_WITHOUT_LOSS: usize = 200;

#[derive(clap::Args)]
pub struct Undo {
    /// The call to reverse, as a notice or `--list` names it. Default: the one that caused this work tree's latest loss
    id: Option<String>,
    /// Put this file, or each file of this folder, back to before its latest loss or change
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// List the calls that changed something, in every project
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    manner: Manner,
}

#[derive(clap::Args)]
pub struct Rewind {
    /// How far: a number of turns, a time such as 20m, or an id from `hookgate history`. Default: one turn
    #[arg(value_name = "N|TIME|ID")]
    reach: Option<String>,
    /// Take back only this session's turns
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Take back only what happened to this file or folder
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    manner: Manner,
}

#[derive(clap::Args)]
pub struct Manner {
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Also write over later changes that collide, after saving them for `hookgate redo`
    #[arg(long)]
    force: bool,
}

impl Undo {
    pub fn run(self) -> Result<u8> {
        let request = self
            .manner
            .request(Restore::Undo { id: self.id }, self.file)?;
        match self.list {
            true => list(&request),
            false => self.manner.run(&request, true),
        }
    }
}

impl Rewind {
    pub fn run(self) -> Result<u8> {
        let (reach, session) = (self.reach, self.session);
        self.manner.run(
            &self
                .manner
                .request(Restore::Rewind { reach, session }, self.file)?,
            self.yes,
        )
    }
}

pub fn redo(manner: Manner) -> Result<u8> {
    manner.run(&manner.request(Restore::Redo, None)?, true)
}

/// A closed pipe must not stop a restore halfway.
fn say(line: impl AsRef<str>) {
    let _ = writeln!(std::io::stdout(), "{}", line.as_ref());
}

impl Manner {
    fn request(&self, command: Restore, file: Option<PathBuf>) -> Result<Restoring> {
        migration::run(None)?;
        let directory = dirs::real(&std::env::current_dir()?);
        let world = World::new(Scene::at(&directory));
        let file = file.map(|file| world.disk().resolve(&directory, &file, false));
        Ok(Restoring {
            command,
            directory,
            file,
            is_forced: self.force,
        })
    }

    fn run(&self, request: &Restoring, is_agreed: bool) -> Result<u8> {
        let project = Project::open(&restoring::root_for(request))?;
        let is_by_an_agent =
            super::is_run_by_an_agent() || project.store.is_a_restoring_call_open()?;
        restoring::look(project.net(), &project.store, request.file.as_deref())?;
        let selection = selection::select(project.contents(), request)?;
        let plan = restoring::prepare(project.net(), &project.store, &selection)?;
        introduce(&selection);
        if self.dry_run {
            return self.rehearse(&project, &plan).map(|()| 0);
        }
        if is_by_an_agent {
            refuse_guarded(&project, &selection)?;
        }
        let is_a_rewind = matches!(request.command, Restore::Rewind { .. });
        let shown: Vec<_> = plan
            .steps
            .iter()
            .filter_map(|step| self.line(&project, step))
            .collect();
        if is_a_rewind {
            shown
                .iter()
                .take(MAX_SHOWN_STEPS)
                .for_each(|line| say(format!("  {line}")));
            if shown.len() > MAX_SHOWN_STEPS {
                say(format!(
                    "  and {} more; `--dry-run` shows all",
                    shown.len() - MAX_SHOWN_STEPS
                ));
            }
        }
        if is_a_rewind {
            explain_doubt(&plan);
        }
        tell_of_pushes(&plan);
        if !is_agreed {
            ensure!(
                std::io::stdin().is_terminal(),
                "nothing was changed: there is no terminal to ask in, so add `--yes`"
            );
            ensure!(super::confirm("Rewind?")?, "nothing was changed");
        }
        let colliding = plan
            .steps
            .iter()
            .filter(|step| step.course == Course::Collides);
        let colliding =
            text::list(colliding.map(|step| wording::name_of(project.contents(), &step.subject)));
        let asks = !is_a_rewind && !colliding.is_empty();
        let is_forced = self.force
            || (asks && super::confirm(&format!("{colliding} changed since. Overwrite?"))?);
        // The person may have gone on working while the question stood.
        let was_asked = !is_agreed || (asks && !self.force);
        let plan = if was_asked {
            restoring::prepare(project.net(), &project.store, &selection)?
        } else {
            plan
        };
        let report =
            execution::execute(project.net(), &project.store, &selection, &plan, is_forced)?;
        conclude(&project, &selection, &plan, &report, is_forced)
    }

    /// What a step would do, or `None` where that is not worth a line.
    fn line(&self, project: &Project, step: &Step) -> Option<String> {
        let name = wording::name_of(project.contents(), &step.subject);
        let doubt = if step.is_unsure { "  (unsure)" } else { "" };
        Some(match &step.course {
            Course::Nothing => return None,
            Course::Impossible(cause) => {
                format!("cannot restore {name}: {}", text::excerpt(cause, 400))
            }
            _ if !step.is_carried_out(self.force) => {
                format!("leave    {name}, which has changed since")
            }
            Course::Merge => format!("merge    {name}, keeping its other changes{doubt}"),
            _ if step.target == State::Absent => format!("remove   {name}{doubt}"),
            _ => format!("restore  {name}{}{doubt}", destination(&step.target)),
        })
    }

    fn rehearse(&self, project: &Project, plan: &Plan) -> Result<()> {
        let preview = project.preview()?;
        for step in &plan.steps {
            self.line(project, step).into_iter().for_each(say);
            if let (Subject::File(path), true) = (&step.subject, step.is_carried_out(self.force)) {
                print!(
                    "{}",
                    preview
                        .diff(project.contents(), path, &step.now, &step.target)
                        .unwrap_or_default()
                );
            }
        }
        explain_doubt(plan);
        tell_of_pushes(plan);
        say("This was a dry run, and nothing was changed.");
        Ok(())
    }
}

fn destination(target: &State) -> String {
    match target.target() {
        Some(Target::Object(id)) => format!(" to {id:.7}"),
        Some(Target::Ref(name)) => format!(
            " to {}",
            Subject::Ref(name.clone()).shown(|_| String::new())
        ),
        None => String::new(),
    }
}

fn introduce(selection: &Selection) {
    for source in selection.sources.iter().take(10) {
        say(format!(
            "Taking back {}, from {} ({})",
            timeline::title(source),
            timeline::when(source.time),
            source.name
        ));
    }
    if selection.sources.len() > 10 {
        say(format!("and {} more", selection.sources.len() - 10));
    }
}

fn explain_doubt(plan: &Plan) {
    if plan
        .steps
        .iter()
        .any(|step| step.is_unsure && step.is_carried_out(false))
    {
        say(
            "(unsure): it changed while a call ran, but hookgate did not see that the call itself changed it.",
        );
    }
}

fn tell_of_pushes(plan: &Plan) {
    if !plan.pushed.is_empty() {
        let commits = text::list(plan.pushed.iter().map(ToString::to_string));
        say(format!(
            "Already pushed, and the remote keeps it: {commits}"
        ));
    }
}

fn conclude(
    project: &Project,
    selection: &Selection,
    plan: &Plan,
    report: &Report,
    is_forced: bool,
) -> Result<u8> {
    let (mut done, mut is_whole, mut collides) = (0, report.index_failure.is_none(), false);
    for step in &plan.steps {
        let name = wording::name_of(project.contents(), &step.subject);
        match (&step.course, report.failures.get(&step.subject)) {
            (Course::Nothing, _) => {}
            (Course::Impossible(cause), _) | (_, Some(cause)) => {
                eprintln!(
                    "hookgate: cannot restore {name}: {}",
                    text::excerpt(cause, 400)
                );
                is_whole = false;
            }
            (Course::Spare, _) => say(format!("left {name}, which has changed since")),
            (Course::Collides, _) if !is_forced => {
                eprintln!("hookgate: left {name} as it is, because a later change collides");
                collides = true;
            }
            _ => {
                done += 1;
                let is_told = !matches!(selection.command, Restore::Rewind { .. })
                    && !matches!(step.subject, Subject::Folder(_));
                if is_told {
                    say(format!(
                        "{} {name}",
                        if step.target == State::Absent {
                            "removed"
                        } else {
                            "restored"
                        }
                    ));
                }
            }
        }
    }
    if let Some(cause) = &report.index_failure {
        eprintln!(
            "hookgate: could not update git's index, so check `git status`: {}",
            text::excerpt(cause, 400)
        );
    }
    match (done, &selection.command) {
        (0, _) if is_whole && !collides => {
            say("Nothing to restore: all of it is as it was before.")
        }
        (0, _) | (_, Restore::Redo) => {}
        _ => say(format!(
            "{} made. `hookgate redo` takes that back.",
            text::count(done, "change")
        )),
    }
    if let (true, Some(source)) = (collides, selection.sources.last()) {
        bail!(
            "`{}` writes over the later changes, and saves them first",
            forcing(selection, source)
        );
    }
    Ok(u8::from(!is_whole))
}

/// The command that takes back what has been left.
fn forcing(selection: &Selection, oldest: &Operation) -> String {
    let only = if selection.is_by_file {
        " --file PATH"
    } else {
        ""
    };
    match &selection.command {
        Restore::Rewind {
            session: Some(session),
            ..
        } => format!(
            "hookgate rewind {} --session {session}{only} --force",
            oldest.name
        ),
        Restore::Rewind { .. } => format!("hookgate rewind {}{only} --force", oldest.name),
        Restore::Undo { id: None } if selection.is_by_file => {
            "hookgate undo --file PATH --force".to_owned()
        }
        _ => format!("hookgate undo {}{only} --force", oldest.name),
    }
}

fn refuse_guarded(project: &Project, selection: &Selection) -> Result<()> {
    let guarded = undoing::guarded(project.contents(), &project.policy, &selection.changes);
    ensure!(
        guarded.is_empty(),
        "only a person can restore {}, in a terminal of their own; `--file PATH` restores the other files",
        text::excerpt(&project.world.show_all(&guarded), 400)
    );
    Ok(())
}

fn list(request: &Restoring) -> Result<u8> {
    let here = net::root_around(&request.directory);
    if store::exists(&here) {
        let project = Project::open(&here)?;
        restoring::look(project.net(), &project.store, None)?;
    }
    let world = World::new(Scene::at(&request.directory));
    let mut entries = Vec::new();
    for store in store::all() {
        for operation in store.notable_operations(MAX_LISTED_WITHOUT_LOSS)? {
            let mut changes = store.changes_of(operation.id)?;
            changes.retain(|change| {
                let is_wanted = |only| {
                    change
                        .subject
                        .path()
                        .is_some_and(|path| path.starts_with(only))
                };
                !matches!(change.subject, Subject::Folder(_))
                    && request.file.as_ref().is_none_or(is_wanted)
            });
            let losses: Vec<_> = changes
                .iter()
                .filter(|change| change.judgement.loss.is_some())
                .collect();
            let (kind, shown): (_, Vec<&Change>) = match losses
                .iter()
                .all(|loss| loss.standing == Standing::TakenBack)
            {
                _ if changes.is_empty() => continue,
                _ if losses.is_empty() => ("changed", changes.iter().collect()),
                true => ("undone", losses),
                false => ("lost", losses),
            };
            let names = text::list(
                shown
                    .iter()
                    .map(|change| change.subject.shown(|path| world.show(path))),
            );
            let lines = format!(
                "{}  {:.0}  {}  {}  {}\n    {kind}: {}",
                operation.name,
                timeline::timestamp(operation.time),
                text::count(changes.len(), "file"),
                text::excerpt(&store.root.display().to_string(), 4096),
                if operation.label.is_empty() {
                    "(outside any call)".to_owned()
                } else {
                    text::excerpt(&operation.label, 200)
                },
                text::excerpt(&names, 400),
            );
            entries.push((operation.time, lines));
        }
    }
    if entries.is_empty() {
        eprintln!("Nothing has been recorded.");
    }
    entries.sort();
    entries
        .iter()
        .rev()
        .for_each(|(_, lines)| println!("{lines}"));
    Ok(0)
}
