//! The paths that a program reads, writes and removes, by its entry.

use super::arguments::Arguments;
use super::behaviour::{Behaviour, Use};
use super::entry::{Files, Operands};
use crate::syntax::Limit;
use crate::text::{Hole, PATH_MAX, Reach, Text};

/// How many of the last operands may each be the destination.
const MAX_DESTINATIONS: usize = 8;

pub fn access(arguments: &Arguments, found: &mut Behaviour) -> Result<(), Limit> {
    let (entry, options) = (arguments.entry, arguments.options());
    if arguments.is_inert(options) {
        return Ok(());
    }
    let applies = |files: &Files| options.allow(&files.when, &files.unless);
    let lists =
        [(&entry.reads, Use::Read), (&entry.writes, Use::Write), (&entry.removes, Use::Remove)];
    for (list, usage) in lists {
        for files in list.iter().filter(|files| applies(files)) {
            for (path, reach) in paths(arguments, files) {
                found.access(path, reach, usage)?;
            }
        }
    }
    for files in entry.moves.iter().filter(|files| applies(files)) {
        for path in paths(arguments, files).filter_map(|(path, _)| moved(&path)) {
            found.access(path, Reach::TREE, Use::Remove)?;
        }
    }
    Ok(())
}

/// The paths of one form. A long destination multiplies its sources, so they are made one by one.
fn paths<'a>(
    arguments: &'a Arguments,
    files: &Files,
) -> Box<dyn Iterator<Item = (Text, Reach)> + 'a> {
    let (options, operands) = (arguments.options(), arguments.own_operands());
    let is_recursive = options.meet(&files.recursive);
    let has_target = options.has(&arguments.entry.target);
    let chosen = match files.operands() {
        None => &[],
        Some(Operands::Destination) => {
            return Box::new(destinations(arguments, files, is_recursive));
        }
        Some(Operands::All) => operands,
        Some(Operands::First) => {
            let doubtful = operands.iter().take_while(|operand| operand.may_be_value).count();
            &operands[..operands.len().min(doubtful + 1)]
        }
        Some(Operands::AfterScript) if options.has(&arguments.entry.script) => operands,
        Some(Operands::Rest | Operands::AfterScript) => operands.get(1..).unwrap_or_default(),
        Some(Operands::Sources) if has_target || operands.len() < 2 => operands,
        Some(Operands::Sources) => &operands[..operands.len() - 1],
    };
    let mut paths: Vec<Text> = chosen.iter().map(|operand| operand.word.text.clone()).collect();
    if paths.is_empty() {
        paths.extend(options.values(&files.value).map(|value| value.text));
    }
    if let Some(prefix) = &files.prefix {
        paths = paths.iter().filter_map(|path| path.strip_prefix(prefix)).collect();
    }
    let reach = if is_recursive { Reach::TREE } else { Reach::FILE };
    let named =
        paths.into_iter().filter(|path| *path != "-").map(move |path| (path, reach.clone()));
    let folders: Vec<_> =
        options.values(&files.folder).filter(|folder| !folder.text.is_empty()).collect();
    Box::new(named.chain(folders.into_iter().map(|folder| some_file_in(&folder.text))))
}

/// The destination of a copy, and where each source lands if that is a folder.
fn destinations<'a>(
    arguments: &'a Arguments,
    files: &Files,
    is_recursive: bool,
) -> impl Iterator<Item = (Text, Reach)> + use<'a> {
    let (options, operands) = (arguments.options(), arguments.own_operands());
    let targets = options.values(&arguments.entry.target).take(MAX_DESTINATIONS);
    let mut readings: Vec<_> = targets.map(|target| (target.text, operands)).collect();
    if readings.is_empty() {
        // In `cp a b --unlisted c`, either of `b` and `c` may be the last operand.
        for last in (1..operands.len()).rev().take(MAX_DESTINATIONS) {
            readings.push((operands[last].word.text.clone(), &operands[..last]));
            if !operands[last].may_be_value {
                break;
            }
        }
    }
    if readings.is_empty() {
        readings.push((".".into(), operands));
    }
    let replaces = is_recursive && options.has(&files.replaces);
    readings.into_iter().flat_map(move |(destination, sources)| {
        let may_be_folder = !destination.is_empty() && destination.len() <= PATH_MAX;
        let sources = if may_be_folder { sources } else { &[] };
        let itself = (destination.clone(), if replaces { Reach::CHILDREN } else { Reach::FILE });
        let arrivals = sources
            .iter()
            .flat_map(move |source| arrivals(&source.word.text, &destination, is_recursive));
        arrivals.chain([itself])
    })
}

/// Where `source` lands in `folder`.
fn arrivals(source: &Text, folder: &Text, is_recursive: bool) -> Vec<(Text, Reach)> {
    // A source may be on another host, as `host:name`.
    let name = source.base_name().part(|name| name.rsplit(':').next().unwrap_or(name));
    // `a/*` and `a/.` say nothing about the names that arrive.
    if name == "." || name.is_empty() || name.is_all_stars() {
        return vec![some_file_in(folder)];
    }
    // What a copied folder holds isn't known. Its name is reason to suspect one level only.
    let is_folder = is_recursive && name.is_literal() && !name.as_str().starts_with('.');
    let mut paths =
        vec![(folder.child(&name), if is_folder { Reach::CHILDREN } else { Reach::FILE })];
    // To rsync and the cp of macOS, `a/` is `a/.`.
    if is_recursive && source.as_str().ends_with('/') {
        paths.push(some_file_in(folder));
    }
    paths
}

fn some_file_in(folder: &Text) -> (Text, Reach) {
    (folder.child(&Hole::Something.into()), Reach::FILE)
}

/// What moving `source` away takes.
fn moved(source: &Text) -> Option<Text> {
    let name = source.base_name();
    if name == "." || name == ".." {
        return None;
    }
    // `"$dir/$name"` means a thing in the folder.
    let is_unknown = !name.is_empty() && name.may_be_empty();
    Some(if is_unknown { source.folder() + Hole::Something } else { source.clone() })
}
