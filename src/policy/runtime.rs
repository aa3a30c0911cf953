//! The rules with `runtime: true`: which programs they watch, and their verdict on one that is about
//! to start.

use std::collections::BTreeSet;

use super::matcher::{Matcher, Question, Subject, disk};
use super::rule::Rule;
use super::verdict::{Block, Verdict};
use super::yaml::Step;
use super::{Policy, file};
use crate::effects::{Context, Invocation};
use crate::forms::{List, Scalar};
use crate::programs::Catalog;
use crate::work::Budget;

/// They give what they run a `PATH` of their own, so it is judged before they start.
const ELEVATORS: [&str; 3] = ["sudo", "sudo-rs", "doas"];

/// What `enable -a` lists, each between blanks. A script runs these without looking on `PATH`.
const BUILTINS: &str = " . : [ alias bg bind break builtin caller cd command compgen complete \
    compopt continue declare dirs disown echo enable eval exec exit export false fc fg getopts hash \
    help history jobs kill let local logout mapfile popd printf pushd pwd read readarray readonly \
    return set shift shopt source suspend test times trap true type typeset ulimit umask unalias \
    unset wait ";

/// The key of a rule that a fault is in, and what it is.
type Fault = (Step<'static>, String);

/// The programs for which a rule holds at run time. It is an error if that can't work.
pub fn programs(
    runtime: Option<Scalar>,
    listed: &List<Scalar>,
    when: &Matcher,
) -> Result<Vec<String>, Fault> {
    let fault = |message: &str| Err((Step::Key("runtime"), message.into()));
    match runtime.map(|Scalar(text)| text.to_lowercase()).as_deref() {
        Some("true") => {}
        None | Some("false") if listed.is_empty() => return Ok(Vec::new()),
        None | Some("false") => {
            return Err((Step::Key("runtime_programs"), "this needs `runtime: true`".into()));
        }
        Some(_) => return fault("`runtime` is true or false"),
    }
    let cannot = |cause: &str| fault(&format!("`runtime: true` can't work here: {cause}"));
    if let Some((key, _)) = when.written.iter().find(|(key, _)| matches!(*key, "shape" | "stdin")) {
        return cannot(&format!("`{key}` is known only from a command's text"));
    }
    let names: Vec<String> = if !listed.is_empty() {
        listed.iter().map(|Scalar(name)| name.clone()).collect()
    } else if when.programs().iter().all(|program| program.is_literal()) {
        when.programs().iter().map(|program| program.prefix()).collect()
    } else {
        Vec::new()
    };
    let is_literal = |name: &String| !name.is_empty() && !name.contains(['/', '*', '?', '{', ' ']);
    if names.is_empty() || !names.iter().all(is_literal) {
        return cannot("it needs each program's literal name, in `program` or `runtime_programs`");
    }
    match names.iter().find(|name| BUILTINS.contains(&format!(" {name} "))) {
        Some(name) => cannot(&format!("`{name}` is a builtin, for which no program starts")),
        None => Ok(names),
    }
}

/// Whether a sound rule can hold for what the stand-in for `program` judges.
pub fn may_watch(rule: &file::Rule, program: &str, catalog: &Catalog) -> bool {
    let listed =
        if rule.runtime_programs.is_empty() { &rule.program } else { &rule.runtime_programs };
    let is_it =
        |Scalar(name): &Scalar| name.contains(['{', '\\']) || is_name_of(name, program, catalog);
    rule.runtime.is_some() && (ELEVATORS.contains(&program) || listed.iter().any(is_it))
}

fn is_name_of(name: &str, program: &str, catalog: &Catalog) -> bool {
    name == program || catalog.meanings(program).contains(&name)
}

impl Policy {
    /// The names of the programs to judge as they start.
    pub(crate) fn watched_programs(&self) -> BTreeSet<String> {
        let ruled = self.rules.iter().flat_map(|rule| &rule.runtime_programs);
        let mut names = BTreeSet::new();
        for name in ruled {
            names.extend(self.catalog.aliases(name).into_iter().chain([&**name]).map(String::from));
        }
        if !names.is_empty() {
            names.extend(ELEVATORS.map(String::from));
        }
        names
    }

    /// Judges `command`, which is one program with its literal arguments, by what is on disk now.
    pub(crate) fn check_step(&self, command: &str, context: &Context) -> Verdict {
        let mut effects = self.effects(command, context, &Budget::default());
        let first = effects.invocations.first().and_then(Invocation::program);
        let first = first.unwrap_or_default();
        let is_elevator = ELEVATORS.contains(&first.as_str());
        let watches = |rule: &&Rule| {
            let mut names = rule.runtime_programs.iter();
            names.any(|name| is_elevator || is_name_of(name, first.as_str(), &self.catalog))
        };
        if !is_elevator {
            // What it starts in its turn is judged then, on facts.
            effects.invocations.truncate(1);
        }
        // The system's limit on arguments bounds this work.
        let budget = Budget::of(usize::MAX);
        for invocation in &mut effects.invocations {
            if invocation.route.remote || invocation.route.guessed_in.is_some() {
                continue;
            }
            disk::name_emptied_tree(invocation);
            let subject = Subject::new(invocation, &self.catalog, &budget).on_disk();
            let candidates = self.candidates(&subject);
            for rule in candidates.into_iter().filter(watches) {
                match rule.matches(&subject, Question::Holds) {
                    Ok(None) => {}
                    Ok(Some(_)) => return Verdict::Block(Block::of_step(rule, invocation)),
                    Err(limit) => return Verdict::Error(limit),
                }
            }
        }
        effects.limit.map_or(Verdict::Allow, Verdict::Error)
    }
}

/// Real roots and devices go only here, where nothing can run.
#[cfg(test)]
mod tests {
    use std::os::unix::fs::{FileTypeExt, symlink};
    use std::path::{Path, PathBuf};

    use crate::policy::load::Places;
    use crate::{Context, Environment, Verdict};

    fn rule_against(step: &str) -> Option<String> {
        let (policy, environment) =
            (Places::nowhere().load().policy.unwrap(), Environment::default());
        match policy.check_step(step, &Context::new(Path::new("/usr"), &environment)) {
            Verdict::Allow => None,
            Verdict::Block(block) => Some(block.rule().into()),
            Verdict::Error(limit) => panic!("{limit}"),
        }
    }

    fn entries(folder: &str) -> Vec<PathBuf> {
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    #[test]
    fn a_root_is_refused_however_it_arrives() {
        let star = |folder| {
            let paths = entries(folder);
            shlex::try_join(paths.iter().map(|path| path.to_str().unwrap())).unwrap()
        };
        let (unset, etc) = (format!("rm -rf {}", star("/")), format!("rm -r {}", star("/etc")));
        let others =
            ["rm -rf .", "rm -r ../etc", "sudo -u root rm -rf /", "sudo sh -c 'rm -r /etc/*'"];
        for step in [&*unset, &*etc].into_iter().chain(others) {
            assert_eq!(rule_against(step).as_deref(), Some("sr01-rm-root"), "{step}");
        }
    }

    #[test]
    fn nothing_is_refused_on_a_guess_or_by_a_rule_for_the_text() {
        for step in [
            "rm -rf build",
            "rm -rf '/*' '~' '$HOME' ''",
            "sudo sh -c 'rm -rf \"$(cat list)\"/*'",
            "sudo my-tool rm -rf /usr",
            "find /tmp/a -exec sh -c 'rm -rf \"$X\"/*' ';'",
        ] {
            assert_eq!(rule_against(step), None, "{step}");
        }
    }

    #[test]
    fn a_device_is_told_by_its_kind_and_not_by_its_name() {
        for step in
            ["dd of=/dev/sdzz9", "dd of=/dev/null", "mkfs.ext4 /dev/sdzz9", "mkfs.ext4 a.img"]
        {
            assert_eq!(rule_against(step), None, "{step}");
        }
        let is_block =
            |path: &PathBuf| path.metadata().is_ok_and(|it| it.file_type().is_block_device());
        let Some(device) = entries("/dev").into_iter().find(is_block) else {
            return eprintln!("skipped in part: this machine shows no block device");
        };
        let scratch = tempfile::tempdir().unwrap();
        let link = scratch.path().join("a.img");
        symlink(device, &link).unwrap();
        for program in ["dd of=", "mkfs.ext4 ", "sudo wipefs -a "] {
            let rule = rule_against(&format!("{program}{}", link.display()));
            assert_eq!(rule.as_deref(), Some("sr01-block-device"), "{program}");
        }
        assert_eq!(rule_against(&format!("dd if={} of=a.img", link.display())), None);
    }
}
