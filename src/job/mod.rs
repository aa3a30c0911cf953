//! The life of a command, and the list of those that go on after their call.
//!
//! `calls.rs` begins and ends a call, and its tool's method in `tools.rs` runs in between. The tools
//! that run a command share `lifecycle.rs`. `hooked.rs` has the same steps for a client's own shell.

mod calls;
mod directory;
mod hints;
mod hooked;
mod lifecycle;
mod list;
mod tools;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::backend::process::{self, Bash, Shell};
use crate::backend::stand_ins::{self, Guard};
use crate::backend::tmux::{Launcher, Terminals, Tmux};
use crate::backend::{Call, RuntimeGuard};
use crate::gate::{Gate, resend};
use crate::os::project::{self, Project};
use crate::os::variables::{self, Variables};
use crate::output::Formatter;
use crate::reply::Note;
use crate::secrets::Masker;
use crate::undo::{self, Undo};
pub use directory::DefaultDirectory;
pub use hooked::HookedCommand;
pub use tools::{DEFAULT_TIMEOUT, ExecuteOptions, RunOptions};

/// How long handed-over jobs have to end and be recorded when the server stops.
const WIND_DOWN: Duration = Duration::from_secs(3);

/// The flags, resolved.
pub struct Settings {
    pub policy: Option<PathBuf>,
    pub directory: DefaultDirectory,
    pub trash_dir: Option<PathBuf>,
    pub formatter: Formatter,
    /// Whether replies hide secrets.
    pub mask: bool,
    pub shell: PathBuf,
    pub login: bool,
    /// `None` if undo is off.
    pub undo: Option<undo::Settings>,
    pub runtime_guard: bool,
    pub session: Option<String>,
    pub tmux_socket: Option<PathBuf>,
    /// After this time, a one-shot call without a timeout answers, and its command goes on as a
    /// job. `None` if no tool is offered that could follow the job.
    pub hand_over: Option<Duration>,
}

/// Runs the commands of one server, or of one use of the command line, in one directory.
#[derive(Clone)]
pub struct Runner {
    gate: Arc<Gate>,
    formatter: Formatter,
    mask: bool,
    directory: DefaultDirectory,
    project: Project,
    hand_over: Option<Duration>,
    bash: Arc<Bash>,
    terminals: Arc<Terminals>,
    undo: Arc<Undo>,
    /// The jobs whose end a later reply has to report.
    watched: Arc<Mutex<Vec<calls::Watch>>>,
    /// The server's `PATH` has only the system's folders, and `--login` is off.
    has_bare_path: bool,
    /// The tasks that wait for jobs to end.
    waiters: TaskTracker,
    /// Tells those tasks that the process is stopping.
    shutdown: CancellationToken,
}

impl Runner {
    /// Fails if the policy doesn't load: nothing ever runs unguarded.
    pub async fn new(settings: Settings) -> anyhow::Result<Self> {
        let gate = Arc::new(Gate::new(settings.policy.as_deref())?);
        let mut variables: Variables = std::env::vars_os().collect();
        if settings.login {
            variables = process::login_variables(&variables).await.context("--login")?;
            gate.secrets().add_variables(variables.clone());
        }
        let has_bare_path = !settings.login && variables::has_bare_path(&variables);
        let bash = Arc::new(bash(&settings, &gate, &variables)?);
        let terminals = Arc::new(terminals(&settings, &gate, &bash.shell, variables));
        let Settings { formatter, mask, directory, hand_over, undo, .. } = settings;
        let project = Project::around(directory.path());
        let (watched, waiters, shutdown) = Default::default();
        Ok(Self {
            gate,
            formatter,
            mask,
            directory,
            project,
            hand_over,
            bash,
            terminals,
            undo: Arc::new(Undo::new(undo)),
            watched,
            has_bare_path,
            waiters,
            shutdown,
        })
    }

    /// A copy with another default directory, and that project's terminals. Calls that are under
    /// way keep the runner that they have.
    pub fn moved_to(&self, directory: &Path) -> Self {
        let project = Project::around(directory);
        self.undo.prepare(project.root());
        Self {
            directory: DefaultDirectory::of_client(directory),
            project,
            terminals: Arc::new(self.terminals.moved_to(directory)),
            ..self.clone()
        }
    }

    pub fn directory(&self) -> &Path {
        self.directory.path()
    }

    /// Whether the default directory is left to the client, as `--directory` has named none.
    pub fn follows_client(&self) -> bool {
        !self.directory.is_chosen()
    }

    fn masker(&self) -> Masker {
        if self.mask { Masker::new(self.gate.secrets().clone()) } else { Masker::default() }
    }

    fn formatter(&self, call: &Call) -> Formatter {
        Formatter { masker: call.masker.clone(), ..self.formatter.clone() }
    }

    /// The warning that the server was started in `/`. It is given once.
    pub fn directory_warning(&self) -> Option<Note> {
        self.directory.warning()
    }

    /// What a model should write in place of blocked programs, if the policy says.
    pub fn replacement_hint(&self) -> Option<String> {
        resend::hint(&self.gate.policy())
    }

    pub fn has_old_bash(&self) -> bool {
        self.bash.shell.environment().has_old_bash
    }

    pub fn has_undo(&self) -> bool {
        self.undo.is_on()
    }

    /// Where the stand-ins of the two backends are.
    pub fn stand_in_folders(&self) -> Vec<PathBuf> {
        let guards = [&self.bash.guard, self.terminals.guard()];
        guards.iter().filter_map(|it| Some(it.active()?.folder().into())).collect()
    }

    /// Why the log has lost a record, if it has.
    pub fn log_failure(&self) -> Option<String> {
        self.gate.log_failure()
    }

    /// Ends the handed-over jobs, and writes the last records. Call it once, before exiting.
    pub async fn shut_down(&self) {
        self.shutdown.cancel();
        self.waiters.close();
        let _ = tokio::time::timeout(WIND_DOWN, self.waiters.wait()).await;
        self.gate.flush();
        self.undo.flush();
    }
}

fn bash(settings: &Settings, gate: &Gate, inherited: &Variables) -> anyhow::Result<Bash> {
    let mut variables = process::one_shot_variables(inherited, settings.trash_dir.as_deref());
    let guard = runtime_guard(stand_ins::BackendKind::OneShot, settings, gate, &variables);
    variables.extend(guard.variables());
    let shell = Shell::new(&settings.shell, variables).context("--shell")?;
    Ok(Bash::new(shell, guard, settings.formatter.spills.clone()))
}

fn terminals(settings: &Settings, gate: &Gate, shell: &Shell, variables: Variables) -> Terminals {
    let tmux = Tmux::new(settings.tmux_socket.as_deref(), variables.clone());
    let mut added = variables::added(&variables, settings.trash_dir.as_deref());
    let all = variables.clone().into_iter().chain(added.clone()).collect();
    let guard = runtime_guard(stand_ins::BackendKind::Terminal, settings, gate, &all);
    added.extend(guard.variables());
    let directory = settings.directory.path();
    let (shell, project) = (shell.path().into(), project::root(directory).into());
    let launcher =
        Launcher { shell, added, guard, variables, directory: directory.into(), project };
    Terminals::new(tmux.into(), launcher, settings.session.clone())
}

/// `variables` are those that the backend's commands get without the guard.
fn runtime_guard(
    backend: stand_ins::BackendKind,
    settings: &Settings,
    gate: &Gate,
    variables: &Variables,
) -> RuntimeGuard {
    let start = || Guard::new(backend, &gate.policy(), settings.policy.as_deref(), variables);
    let is_on = settings.runtime_guard || gate.policy().requires_runtime_guard();
    RuntimeGuard::new(is_on.then(start))
}
