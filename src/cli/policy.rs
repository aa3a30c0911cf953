//! `forge-bash policy`: for whoever edits the policy.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};

use super::Options;
use crate::forms::schema;
use crate::policy::{self, CaseFile, Policy};
use crate::programs;
use crate::shipped::POLICIES;

/// The name by which a policy's first line refers to its schema.
const SCHEMA_FILE: &str = "policy.schema.json";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write a commented policy file, where there is none yet
    Init {
        /// The shipped policy to start from
        #[arg(long, default_value = "default", value_parser = ["default", "workspace"])]
        from: String,
        /// Where to write it [default: as --policy]
        file: Option<PathBuf>,
    },
    /// Load the policy, and try the examples of each rule and each added program
    Validate {
        /// The policy to load [default: as --policy]
        file: Option<PathBuf>,
    },
    /// Print the rules in force, and where each came from
    Show,
    /// Print the JSON Schema of a policy file
    Schema {
        /// Print that of programs.yaml
        #[arg(long)]
        programs: bool,
    },
    /// Check the commands in case files against the policy; none is run
    Test {
        /// Case files, and folders to search for *.cases
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
}

pub fn run(Args { action }: Args, options: &Options) -> Result<ExitCode> {
    let out = &mut io::stdout().lock();
    let named = options.policy.as_deref();
    let findings = match action {
        Action::Init { from, file } => init(out, &from, file.as_deref().or(named)).map(|()| 0)?,
        Action::Validate { file } => validate(out, &Policy::load(file.as_deref().or(named))?)?,
        Action::Show => show(out, &Policy::load(named)?).map(|()| 0)?,
        Action::Schema { programs } => {
            let text =
                if programs { schema::<programs::CatalogFile>() } else { schema::<policy::File>() };
            out.write_all(text.as_bytes()).map(|()| 0)?
        }
        Action::Test { paths } => test(out, &Policy::load(named)?, &paths)?,
    };
    Ok(if findings == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn init(out: &mut impl Write, from: &str, named: Option<&Path>) -> Result<()> {
    let path = policy::user_path(named);
    let text = POLICIES.iter().find(|shipped| shipped.name == from).unwrap_or(&POLICIES[0]).yaml;
    let cannot = || format!("cannot write {}", path.display());
    let folder = path.parent().with_context(cannot)?;
    fs::create_dir_all(folder).with_context(cannot)?;
    // Whole or not at all: a server may be reading this path.
    let mut draft = tempfile::Builder::new();
    let mut draft = draft
        .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))
        .tempfile_in(folder)
        .with_context(cannot)?;
    draft.write_all(text.as_bytes()).with_context(cannot)?;
    match draft.persist_noclobber(&path).map_err(|failure| failure.error) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            bail!("{} already exists, and is left as it is", path.display())
        }
        written => written.with_context(cannot)?,
    };
    // The file's first line points editors here.
    let beside = folder.join(SCHEMA_FILE);
    if beside.symlink_metadata().is_err() {
        fs::write(&beside, schema::<policy::File>())
            .with_context(|| format!("cannot write {}", beside.display()))?;
    }
    Ok(writeln!(out, "wrote {}\nEdit it, then run: forge-bash policy validate", path.display())?)
}

fn validate(out: &mut impl Write, policy: &Policy) -> Result<usize> {
    let (examples, wrong) = policy.try_examples();
    wrong.iter().try_for_each(|error| writeln!(out, "{error}"))?;
    for rule in policy.rules().iter().filter(|rule| rule.examples.blocks.is_empty()) {
        writeln!(
            out,
            "note: nothing proves that {} works: give it `examples: {{blocks: [COMMAND]}}`",
            rule.id
        )?;
    }
    for (rule, name, meant) in policy.miscased_programs() {
        writeln!(
            out,
            "note: {rule} names `{name}`, which doesn't match the program `{meant}`: case counts"
        )?;
    }
    note_missing_packs(out, policy)?;
    let (sources, rules) = (sources(policy), policy.rules().len());
    match wrong.len() {
        0 => writeln!(out, "ok: {sources}: {rules} rules, {examples} examples")?,
        count => writeln!(out, "{count} of {examples} examples are wrong")?,
    }
    Ok(wrong.len())
}

fn show(out: &mut impl Write, policy: &Policy) -> Result<()> {
    let audit = policy.audit();
    writeln!(out, "policy: {} (digest {})", sources(policy), policy.digest())?;
    if let Some(own) = policy.hidden_file() {
        let own = own.display();
        writeln!(
            out,
            "note: --policy or FORGE_BASH_POLICY hides {own}: include it to keep its rules"
        )?;
    }
    let kept = audit.keep_days.map_or("for ever".into(), |days| format!("{days} days"));
    let redacted = if audit.redact.is_empty() { "nothing".into() } else { audit.redact.join(", ") };
    let (path, size) = (audit.file().display(), audit.rotate_bytes as f64 / f64::from(1 << 20));
    writeln!(out, "audit: {path} (rotated at {size} MiB, kept {kept}, {redacted} redacted)")?;
    for (program, file) in policy.added_programs() {
        writeln!(out, "program: {program} (from {file})")?;
    }
    for rule in policy.rules() {
        writeln!(out, "\n{} (from {})", rule.id, rule.file())?;
        let exceptions = rule.exceptions().map(|exception| ("unless ", exception));
        for (prefix, matcher) in [("", &rule.when)].into_iter().chain(exceptions) {
            let keys =
                matcher.written.iter().map(|(key, values)| format!("{key}: {}", values.join(", ")));
            let separator = if prefix.is_empty() { "\n  " } else { "; " };
            writeln!(out, "  {prefix}{}", keys.collect::<Vec<_>>().join(separator))?;
        }
        if !rule.runtime_programs.is_empty() {
            writeln!(out, "  runtime: {}", rule.runtime_programs.join(", "))?;
        }
        writeln!(out, "  message: {}", rule.message)?;
        if let Some(instead) = &rule.instead {
            writeln!(out, "  instead: {instead}")?;
        }
        if let Some(replace) = &rule.replace {
            writeln!(out, "  replace: {replace}")?;
        }
    }
    writeln!(out)?;
    Ok(note_missing_packs(out, policy)?)
}

fn sources(policy: &Policy) -> String {
    let files: Vec<_> = policy.files().iter().map(|path| path.to_string_lossy()).collect();
    if files.is_empty() { "the built-in policy".into() } else { files.join(", ") }
}

fn note_missing_packs(out: &mut impl Write, policy: &Policy) -> io::Result<()> {
    policy
        .missing_packs()
        .try_for_each(|(pack, effect)| writeln!(out, "note: {pack} is off: {effect}"))
}

fn test(out: &mut impl Write, active: &Policy, paths: &[PathBuf]) -> Result<usize> {
    let mut files = Vec::new();
    paths.iter().try_for_each(|path| find_cases(path, &mut files))?;
    let (mut passed, mut failed) = (0, 0);
    for path in files {
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let file = CaseFile::parse(&path, &bytes)?;
        let own = file.policy.map(|policy| Policy::load(Some(&policy))).transpose()?;
        for case in &file.cases {
            match case.failure(own.as_ref().unwrap_or(active)) {
                Some(failure) => {
                    failed += 1;
                    writeln!(out, "{}:{}: {failure}", path.display(), case.line)?;
                }
                None => passed += 1,
            }
        }
    }
    ensure!(
        passed + failed > 0,
        "no case was found: a case is a line such as `block rm x` in a *.cases file"
    );
    writeln!(out, "{passed} passed, {failed} failed")?;
    Ok(failed)
}

fn find_cases(path: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    if !path.is_dir() {
        files.push(path.into());
        return Ok(());
    }
    let entries =
        fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> =
        entries.with_context(|| format!("cannot read {}", path.display()))?;
    entries.sort();
    let is_wanted = |entry: &&PathBuf| {
        entry.extension().is_some_and(|extension| extension == "cases")
            || (entry.is_dir() && !entry.is_symlink())
    };
    entries.iter().filter(is_wanted).try_for_each(|entry| find_cases(entry, files))
}
