//! Completes a refusal with a way on that works: the agent's own command, with a stand-in for each
//! program whose rule has `replace`. It is checked and offered, and never run.

mod edits;
mod objection;
mod own_name;

use std::collections::HashSet;
use std::ptr;

use crate::effects::{Context, Effects, Invocation};
use crate::policy::{Block, Offer, Policy, SELF, Verdict};
use crate::programs::Lookup;
use crate::text::{Field, WordId};
use crate::work::Budget;
use edits::{Edit, Edits};
pub use own_name::OwnName;

/// A longer command isn't repeated: the agent has it, and a list of changes is shorter.
const MAX_REPEATED_BYTES: usize = 1024;
/// The work for all the walks that an offer takes, which is a fifth of a check's.
const WORK: usize = 32 << 20;
/// How many words are tried as the place of a program that isn't written where it runs.
const MAX_TRIALS: usize = 32;
/// The most bytes of the line that names the stand-ins to a model.
const MAX_HINT_BYTES: usize = 360;

/// A blocked invocation, and what would stand in for its program.
struct Wanted<'a> {
    invocation: &'a Invocation,
    /// As the rule has it.
    replace: &'a str,
    /// As it must be written there.
    spelled: String,
}

/// A command to mend, and all that checking it takes.
struct Mending<'a> {
    policy: &'a Policy,
    command: &'a str,
    context: &'a Context<'a>,
    budget: Budget,
}

/// Adds to `block`, which is the verdict on `command`, what only a door can know.
pub fn complete(
    block: &mut Block,
    policy: &Policy,
    command: &str,
    context: &Context,
    own_name: &OwnName,
) {
    block.name_self(|lookup| own_name.spelled(lookup));
    if policy.rules().iter().any(|rule| rule.id == block.rule() && rule.replace.is_some()) {
        let mending = Mending { policy, command, context, budget: Budget::of(WORK) };
        if let Some(offer) = mending.offer(own_name) {
            block.offer(offer);
        }
    }
}

/// The line that lets a model avoid these blocks, if the policy has a stand-in.
pub fn hint(policy: &Policy) -> Option<String> {
    let mut pairs: Vec<String> = Vec::new();
    for rule in policy.rules() {
        let Some(replace) = &rule.replace else { continue };
        let stand_in = replace.replace(SELF, crate::own_binary::NAME);
        let programs = rule.when.written.iter().filter(|(key, _)| *key == "program");
        for program in programs.flat_map(|(_, names)| names) {
            let pair = format!("`{stand_in}` for `{program}`");
            let bytes: usize = pairs.iter().chain([&pair]).map(|pair| pair.len() + 2).sum();
            if bytes <= MAX_HINT_BYTES && !pairs.contains(&pair) {
                pairs.push(pair);
            }
        }
    }
    let pairs = pairs.join(", ");
    (!pairs.is_empty())
        .then(|| format!("To avoid a block, write {pairs}, with the same arguments."))
}

impl Mending<'_> {
    fn offer(&self, own_name: &OwnName) -> Option<Offer> {
        let effects = self.effects(self.command);
        let wanted = self.wanted(&effects, own_name)?;
        if let Some(objection) = objection::of_trash(&wanted, &effects) {
            return Some(Offer::Objection(objection));
        }
        let is_loose = effects.invocations.iter().any(|found| found.route.problem.is_some());
        if is_loose || effects.limit.is_some() || !wanted.iter().all(Wanted::is_at_hand) {
            return None;
        }
        let expected: HashSet<Vec<String>> = wanted.iter().map(Wanted::words).collect();
        let edits = self.edits(&wanted, &effects, &expected);
        let resent = edits.applied();
        let effects = self.effects(&resent);
        // An edit inside quotes or a variable can come out as other words than those meant.
        let seen: HashSet<Vec<String>> = effects.invocations.iter().map(words_of).collect();
        if !expected.is_subset(&seen) {
            return None;
        }
        let is_legible = !resent.contains(|c: char| c.is_control() && c != '\n' && c != '\t');
        match self.policy.judge(&effects, &resent, &self.budget) {
            Verdict::Allow if is_legible && self.command.len() <= MAX_REPEATED_BYTES => {
                Some(Offer::Command(resent))
            }
            Verdict::Allow => Some(Offer::Changes(edits.listed())),
            Verdict::Block(next) => Some(Offer::StillBlocked(next.into())),
            Verdict::Error(_) => None,
        }
    }

    fn effects(&self, command: &str) -> Effects {
        self.policy.effects(command, self.context, &self.budget)
    }

    /// `None` if that takes too much work.
    fn wanted<'a>(&'a self, effects: &'a Effects, own_name: &OwnName) -> Option<Vec<Wanted<'a>>> {
        let mut wanted = Vec::new();
        for invocation in &effects.invocations {
            let matched = self.policy.matching(invocation, &self.budget).ok()?;
            let Some(replace) = matched.and_then(|(rule, _)| rule.replace.as_deref()) else {
                continue;
            };
            let spelled = replace.replace(SELF, own_name.spelled(invocation.route.lookup));
            wanted.push(Wanted { invocation, replace, spelled });
        }
        Some(wanted)
    }

    fn edits(
        &self,
        wanted: &[Wanted],
        effects: &Effects,
        expected: &HashSet<Vec<String>>,
    ) -> Edits<'_> {
        let mut edits = Edits::new(self.command);
        let mut unplaced = Vec::new();
        let shared = shared_words(wanted, effects);
        for Wanted { invocation, spelled, .. } in wanted {
            let is_own =
                invocation.words.first().is_some_and(|first| !shared.contains(&first.word()));
            match Edit::of_program(invocation, spelled, effects).filter(|_| is_own) {
                Some(edit) => edits.add(edit),
                None => unplaced.extend(invocation.words.first().map(|it| (it.as_str(), spelled))),
            }
        }
        if unplaced.is_empty() {
            return edits;
        }
        // Such a program came through a heredoc, a pipe, a variable or a function's arguments. Its
        // place is the word whose change makes the stand-in run.
        unplaced.sort_unstable();
        unplaced.dedup();
        let standing_in = |edits: &Edits| {
            let invocations = self.effects(&edits.applied()).invocations;
            invocations.iter().filter(|found| expected.contains(&words_of(found))).count()
        };
        let mut most = standing_in(&edits);
        let trials =
            unplaced.iter().flat_map(|(word, spelled)| Edit::of_each(word, spelled, self.command));
        for edit in trials.take(MAX_TRIALS) {
            let mut tried = edits.clone();
            tried.add(edit);
            let count = standing_in(&tried);
            if count > most {
                (edits, most) = (tried, count);
            }
        }
        edits
    }
}

impl Wanted<'_> {
    /// Whether the stand-in can be started where the program would run.
    fn is_at_hand(&self) -> bool {
        self.invocation.route.lookup != Lookup::Elsewhere || !self.replace.contains(SELF)
    }

    /// Those of the invocation that should take its place.
    fn words(&self) -> Vec<String> {
        let mut words = shlex::split(&self.spelled).unwrap_or_default();
        words.extend(self.invocation.args().iter().map(|word| word.as_str().to_owned()));
        words
    }
}

/// The words that name a program which stays. In `for c in ls rm; do $c; done`, one names both kinds.
fn shared_words(wanted: &[Wanted], effects: &Effects) -> HashSet<WordId> {
    let replaced: HashSet<_> = wanted.iter().map(|it| ptr::from_ref(it.invocation)).collect();
    let staying = effects.invocations.iter().filter(|it| !replaced.contains(&ptr::from_ref(*it)));
    staying.filter_map(|found| found.words.first()).map(Field::word).collect()
}

fn words_of(invocation: &Invocation) -> Vec<String> {
    invocation.words.iter().map(Field::as_str).map(String::from).collect()
}
