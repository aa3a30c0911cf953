//! The paths that programs write, truncate, move or delete, from one table.

use super::find::Search;
use super::invocation::{Field, Reach, Write};
use super::options::{Arguments, canonical};
use super::text::{PATH_MAX, SOME, STAR, base_name, is_literal, may_be_empty};

/// Which of a program's arguments it changes.
#[derive(Clone, Copy, PartialEq)]
enum Targets {
    Operands,
    /// The operands, which are gone afterwards.
    Deleted,
    /// The operands, which are moved to a place of its own.
    Trashed,
    /// The operands after a script, which is the first unless one of these options gives it.
    AfterScript(&'static str),
    /// The last operand, or where that is a folder, a file in it for each of the others.
    Destination,
    /// The destination, and the sources too.
    Moved,
    /// The value of one of these options.
    Value(&'static str),
    /// What follows this prefix in an operand.
    Prefixed(&'static str),
}

/// Lists of options are blank-separated.
#[derive(Clone, Copy)]
struct Writer {
    targets: Targets,
    /// It writes only with one of these options, if any are listed.
    when: &'static str,
    /// With one of these options it writes nothing.
    unless: &'static str,
    /// With one of these options it takes a folder's contents too; `*` for always.
    recursive: &'static str,
    /// The value of these options is a folder, into which it puts files of unknown names.
    into: &'static str,
}

const fn writing(targets: Targets) -> Writer {
    Writer { targets, when: "", unless: "", recursive: "", into: "" }
}

const OPERANDS: Writer = writing(Targets::Operands);

fn writer(key: &str) -> Option<Writer> {
    use Targets::*;
    Some(match key {
        "tee" | "sponge" | "truncate" | "touch" | "shred" | "blkdiscard" | "mkswap" | "mkdosfs"
        | "mkntfs" | "fallocate" | "patch" | "ed" | "ex" | "nano" | "emacs" | "sudoedit" => {
            OPERANDS
        }
        "vi" | "vim" | "nvim" => Writer { unless: "-R -M", ..OPERANDS },
        "unlink" => writing(Deleted),
        "rm" => Writer { recursive: "-r -R --recursive", ..writing(Deleted) },
        "trash" | "trash-put" | "forge-bash trash" => {
            Writer { recursive: "*", unless: "--list", ..writing(Trashed) }
        }
        "mke2fs" => Writer { unless: "-n", ..OPERANDS },
        "wipefs" => Writer { when: "-a --all -o --offset", unless: "-n --no-act", ..OPERANDS },
        "gzip" | "bzip2" | "xz" => {
            Writer { unless: "-c --stdout -k --keep -t --test -l --list", ..OPERANDS }
        }
        "sed" => {
            Writer { when: "-i --in-place", ..writing(AfterScript("-e --expression -f --file")) }
        }
        "perl" | "ruby" => Writer { when: "-i", ..writing(AfterScript("-e -E")) },
        "awk" | "gawk" => Writer { when: "-i --include", ..writing(AfterScript("-f --file")) },
        "yq" => Writer { when: "-i --inplace --in-place", ..OPERANDS },
        "cp" => Writer { recursive: "-r -R --recursive -a --archive", ..writing(Destination) },
        "rsync" | "scp" => Writer {
            recursive: "-r --recursive -a --archive",
            unless: "-n --dry-run",
            ..writing(Destination)
        },
        "install" => writing(Destination),
        "ln" => Writer { recursive: "*", ..writing(Destination) },
        "mv" => Writer { recursive: "*", ..writing(Moved) },
        "dd" | "dcfldd" => writing(Prefixed("of=")),
        "sort" | "curl" => writing(Value("-o --output")),
        "wget" => {
            Writer { into: "-P --directory-prefix", ..writing(Value("-O --output-document")) }
        }
        "unzip" => Writer { into: "-d", ..writing(Value("")) },
        "ddrescue" => writing(AfterScript("")),
        "sgdisk" => Writer { when: "-Z --zap-all -z --zap -o --clear", ..OPERANDS },
        "tar" => Writer {
            when: "-c --create -r --append -u --update",
            into: "-C --directory",
            ..writing(Value("-f --file"))
        },
        _ => return None,
    })
}

pub fn writes(program: &str, args: &[Field]) -> Vec<Write> {
    let key = canonical(program);
    if key == "find" {
        return Search::read(args).deleted();
    }
    if writer(key).is_none() && !Arguments::has_subcommands(key) {
        return Vec::new();
    }
    let arguments = Arguments::of(program, args);
    let Some(writer) = writer(&arguments.key) else { return Vec::new() };
    let applies =
        (writer.when.is_empty() || arguments.has(writer.when)) && !arguments.has(writer.unless);
    match arguments.value(writer.into) {
        // The `-C` of `tar -c` is where it reads.
        Some(folder) if !applies || writer.when.is_empty() => arrivals(&["."], &folder.text, false),
        _ if applies => targets(&writer, &arguments),
        _ => Vec::new(),
    }
}

fn targets(writer: &Writer, arguments: &Arguments) -> Vec<Write> {
    let recursive = writer.recursive == "*" || arguments.has(writer.recursive);
    let reach = if recursive { Reach::Tree } else { Reach::File };
    let write = |path: &str| Write::to(path, reach.clone());
    let operands = arguments.own_operands().iter().map(|operand| operand.text.as_str());
    match writer.targets {
        Targets::Operands => operands.map(write).collect(),
        Targets::Deleted => operands.map(|path| Write::removing(path, reach.clone())).collect(),
        Targets::Trashed => operands.filter_map(moved).collect(),
        Targets::AfterScript(options) => {
            operands.skip(usize::from(!arguments.has(options))).map(write).collect()
        }
        Targets::Value(options) => {
            arguments.value(options).iter().map(|value| write(&value.text)).collect()
        }
        Targets::Prefixed(prefix) => {
            operands.filter_map(|o| o.strip_prefix(prefix)).map(write).collect()
        }
        Targets::Destination | Targets::Moved => {
            let mut sources: Vec<&str> = operands.collect();
            let folder = arguments.value("-t --target-directory");
            let destination = match &folder {
                Some(folder) => &folder.text,
                None if sources.len() > 1 => sources.pop().unwrap_or_default(),
                None => ".",
            };
            let replaces =
                recursive && arguments.has("-T --no-target-directory --no-dereference --delete");
            let mut writes = arrivals(&sources, destination, recursive);
            writes
                .push(Write::to(destination, if replaces { Reach::Children } else { Reach::File }));
            writes.extend(
                sources.into_iter().filter(|_| writer.targets == Targets::Moved).filter_map(moved),
            );
            writes
        }
    }
}

/// What moving `source` away takes.
fn moved(source: &str) -> Option<Write> {
    // `.` and `..` can't be moved, and `"$dir/$name"` means a thing in the folder.
    let name = Some(base_name(source)).filter(|name| !matches!(*name, "." | ".."))?;
    let folder = source.trim_end_matches('/').strip_suffix(name)?;
    let is_unknown = !name.is_empty() && may_be_empty(name);
    Some(Write::removing(
        if is_unknown { format!("{folder}{SOME}") } else { source.into() },
        Reach::Tree,
    ))
}

/// Where `sources` land if `destination` is a folder.
fn arrivals(sources: &[&str], destination: &str, recursive: bool) -> Vec<Write> {
    if destination.is_empty() || destination.len() > PATH_MAX {
        return Vec::new();
    }
    let arrival = |source: &&str| {
        let name = base_name(source);
        // `a/*` and `a/.` say nothing about the names that arrive.
        if name == "." || name.chars().all(|c| c == STAR) {
            return Write::to(format!("{destination}/{SOME}"), Reach::File);
        }
        // What a copied folder holds isn't known. Its name is reason to suspect one level only.
        let is_folder = recursive && is_literal(name) && !name.starts_with('.');
        let reach = if is_folder { Reach::Children } else { Reach::File };
        Write::to(format!("{destination}/{name}"), reach)
    };
    // To rsync, `a/` is `a/.`.
    let contents = sources.iter().any(|source| recursive && source.ends_with('/')).then_some(&".");
    sources.iter().chain(contents).map(arrival).collect()
}
