//! `undo`, `rewind` and `redo`.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::timeline::{self, Project};
use crate::base::stamp::{self, FileTime, SECOND};
use crate::base::{dirs, text};
use crate::effects::{Restore, Restoring};
use crate::git::refs::Target;
use crate::judge::undoing;
use crate::net::model::{Operation, State, Subject};
use crate::net::restoring::execution::{self, Report};
use crate::net::restoring::plan::Plan;
use crate::net::restoring::selection::{self, Selection};
use crate::net::restoring::step::{Course, Step};
use crate::net::{migration, restoring, wording};
use crate::world::{Scene, World};

/// A longer plan is cut short, except in a dry run.
const MAX_SHOWN_STEPS: usize = 40;
/// A call that began longer ago than this is not the one that runs this command.
const LONGEST_CALL: FileTime = 600 * SECOND;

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
            true => super::undo_list::print(&request.directory, request.file.as_deref()),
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
        migration::run(None);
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
        let (net, store) = (project.net(), &project.store);
        // Most agents do not mark the environment of what they start.
        let is_by_an_agent = super::is_run_by_an_agent()
            || (!std::io::stdin().is_terminal()
                && store.has_unended_call_since(stamp::now() - LONGEST_CALL)?);
        restoring::look(net, store, request.file.as_deref())?;
        let mut selection = selection::select(project.contents(), request)?;
        introduce(&selection);
        let mut plan = restoring::prepare(net, store, &mut selection, self.force)?;
        if self.dry_run {
            return rehearse(&project, &plan).map(|()| 0);
        }
        let mut answer = None;
        if matches!(request.command, Restore::Rewind { .. }) {
            show(&project, &plan);
            if !is_agreed {
                ensure!(
                    std::io::stdin().is_terminal(),
                    "nothing was changed: there is no terminal to ask in, so add `--yes`"
                );
                ensure!(super::confirm("Rewind?")?, "nothing was changed");
                answer = Some(self.force);
            }
        } else {
            tell_of_pushes(&plan);
            let colliding = plan
                .steps
                .iter()
                .filter(|step| step.course == Course::Collides);
            let colliding = text::list(
                colliding.map(|step| wording::name_of(project.contents(), &step.subject)),
            );
            if !colliding.is_empty() {
                answer = Some(super::confirm(&format!(
                    "{colliding} changed since. Overwrite?"
                ))?);
            }
        }
        // The person may have gone on working while the question stood.
        if let Some(is_forced) = answer {
            plan = restoring::prepare(net, store, &mut selection, is_forced)?;
        }
        if is_by_an_agent {
            refuse_guarded(&project, &plan)?;
        }
        let report = execution::execute(net, store, &selection, &plan)?;
        conclude(&project, &selection, &plan, &report)
    }
}

const WITHHELD: &str = "which may hold what cannot be restored";

/// What a step would do, or `None` where that is not worth a line.
fn line(project: &Project, step: &Step) -> Option<String> {
    let name = wording::name_of(project.contents(), &step.subject);
    let doubt = if step.is_unsure { "  (unsure)" } else { "" };
    Some(match &step.course {
        Course::Nothing => return None,
        Course::Impossible(cause) => {
            format!("cannot restore {name}: {}", text::excerpt(cause, 400))
        }
        Course::Collides | Course::Spare => format!("leave    {name}, which has changed since"),
        Course::NotEmpty => format!("leave    {name}, which is not empty"),
        Course::Withheld => format!("leave    {name}, {WITHHELD}"),
        Course::Merge => format!("merge    {name}, keeping its other changes{doubt}"),
        Course::Overwrite => format!(
            "force    {name}{}, over its later changes",
            destination(&step.target)
        ),
        Course::Restore if step.removes() => format!("remove   {name}{doubt}"),
        Course::Restore => format!("restore  {name}{}{doubt}", destination(&step.target)),
    })
}

fn show(project: &Project, plan: &Plan) {
    let mut steps: Vec<_> = plan.steps.iter().collect();
    // What needs a decision must not be among the lines that are cut.
    steps.sort_by_key(|step| step.course == Course::Restore);
    let lines: Vec<_> = steps
        .into_iter()
        .filter_map(|step| line(project, step))
        .collect();
    lines
        .iter()
        .take(MAX_SHOWN_STEPS)
        .for_each(|line| say(format!("  {line}")));
    if lines.len() > MAX_SHOWN_STEPS {
        say(format!(
            "  and {} more; `--dry-run` shows all",
            lines.len() - MAX_SHOWN_STEPS
        ));
    }
    explain_doubt(plan);
    tell_of_pushes(plan);
}

fn rehearse(project: &Project, plan: &Plan) -> Result<()> {
    let preview = project.preview()?;
    for step in &plan.steps {
        line(project, step).into_iter().for_each(say);
        if let (Subject::File(path), true) = (&step.subject, step.is_carried_out()) {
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
        .any(|step| step.is_unsure && step.is_carried_out())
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

fn conclude(project: &Project, selection: &Selection, plan: &Plan, report: &Report) -> Result<u8> {
    let (mut done, mut is_whole, mut collides) = (0, report.index_failure.is_none(), false);
    for step in &plan.steps {
        let name = wording::name_of(project.contents(), &step.subject);
        match (&step.course, report.failures.get(&step.subject)) {
            (Course::Nothing | Course::NotEmpty, _) => {}
            (Course::Withheld, _) => {
                eprintln!("hookgate: left {name}, {WITHHELD}");
                is_whole = false;
            }
            (Course::Impossible(cause), _) | (_, Some(cause)) => {
                eprintln!(
                    "hookgate: cannot restore {name}: {}",
                    text::excerpt(cause, 400)
                );
                is_whole = false;
            }
            (Course::Spare, _) => say(format!("left {name}, which has changed since")),
            (Course::Collides, _) => {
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
    let only = selection.file.iter().map(|file| {
        format!(
            " --file {}",
            text::quote(&text::excerpt(&file.display().to_string(), 4096))
        )
    });
    let (only, id): (String, _) = (only.collect(), &oldest.name);
    match &selection.command {
        Restore::Rewind {
            session: Some(session),
            ..
        } => format!("hookgate rewind {id} --session {session}{only} --force"),
        Restore::Rewind { .. } => format!("hookgate rewind {id}{only} --force"),
        Restore::Undo { id: None } if selection.file.is_some() => {
            format!("hookgate undo{only} --force")
        }
        Restore::Undo { .. } => format!("hookgate undo {id}{only} --force"),
        Restore::Redo => "hookgate redo --force".to_owned(),
    }
}

fn refuse_guarded(project: &Project, plan: &Plan) -> Result<()> {
    let guarded = undoing::guarded(project.contents(), &project.policy, &plan.steps);
    ensure!(
        guarded.is_empty(),
        "only a person can restore {}, in a terminal of their own; `--file PATH` restores the other files",
        text::excerpt(&project.world.show_all(&guarded), 400)
    );
    Ok(())
}
