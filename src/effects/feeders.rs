//! Programs that run a command on arguments from elsewhere: `xargs`, `parallel`, `find` and `fd`.

use super::command::{Command, span_of};
use super::find::Search;
use super::invocation::Field;
use super::options::{Arguments, canonical};
use super::shells::{joined, quote};
use super::text::{SOME, STAR, may_be_empty, non_empty};
use super::walk::{Input, Walk, Walked};
use crate::syntax::unescape;

impl Walk<'_> {
    /// Gives `false` if `name` is none of them.
    pub fn feeder(&mut self, name: &str, command: &Command) -> Walked<bool> {
        let feed = match canonical(name) {
            "xargs" => Self::xargs,
            "parallel" => Self::parallel,
            "find" => Self::find,
            "fd" => Self::fd,
            _ => return Ok(false),
        };
        self.via(name, |walk| walk.subshell(|walk| feed(walk, command)))?;
        Ok(true)
    }

    /// Runs `template` with `item` in place of each `placeholder`.
    fn run_filled(
        &mut self,
        template: &[Field],
        placeholder: &str,
        item: &str,
        command: &Command,
    ) -> Walked {
        let places: usize =
            template.iter().map(|word| word.text.matches(placeholder).count()).sum();
        self.budget.spend(places.saturating_mul(item.len()))?;
        let fill =
            |word: &Field| Field { text: word.text.replace(placeholder, item), ..word.clone() };
        let words: Vec<Field> = template.iter().map(fill).collect();
        self.run(&command.wrapping(&words, &span_of(template, command.span)))
    }

    /// The records of the input, which is then used up. Input that isn't known is one record.
    fn take_records(&mut self, arguments: &Arguments) -> Walked<Vec<String>> {
        let input = std::mem::take(&mut self.input);
        let input = match arguments.value("-a --arg-file") {
            Some(path) => self.file(&path.text).unwrap_or_default(),
            None => input,
        };
        let Input { text: Some(text), .. } = input else { return Ok(vec![SOME.into()]) };
        let delimiter =
            arguments.value("-d --delimiter").and_then(|d| unescape(&d.text).chars().next());
        let mut records = Vec::new();
        for record in text.split(['\n', '\0', delimiter.unwrap_or('\n')]).filter(|r| !r.is_empty())
        {
            self.budget.spend(4 * record.len() + 100)?;
            records.push(non_empty(record));
        }
        Ok(if records.is_empty() { vec![SOME.into()] } else { records })
    }

    fn xargs(&mut self, command: &Command) -> Walked {
        let arguments = Arguments::leading("xargs", &command.words[1..], 0);
        let records = self.take_records(&arguments)?;
        let echo = [command.words[0].with("echo")];
        let template = if arguments.rest.is_empty() { &echo } else { arguments.rest };
        if arguments.has("-I -i -J --replace") {
            let placeholder = arguments.value("-I -i -J --replace").map(|value| value.text);
            let placeholder = placeholder.filter(|text| !text.is_empty()).unwrap_or("{}".into());
            return records
                .iter()
                .try_for_each(|item| self.run_filled(template, &placeholder, item, command));
        }
        let split = |record: String| match arguments.has("-0 --null -d --delimiter") {
            true => vec![record],
            false => shlex::split(&record).unwrap_or_else(|| vec![record]),
        };
        let lines: Vec<Vec<String>> = records.into_iter().map(split).collect();
        let batches = match arguments.value("-n --max-args").and_then(|n| n.text.parse().ok()) {
            Some(size @ 1..) => lines.concat().chunks(size).map(<[_]>::to_vec).collect(),
            _ if arguments.has("-L -l --max-lines") => lines,
            _ => vec![lines.concat()],
        };
        let span = span_of(template, command.span);
        // What it adds isn't written anywhere.
        let mut added = template[0].clone();
        added.span.range.end = added.span.range.start;
        batches.into_iter().try_for_each(|batch| {
            let words: Vec<_> =
                template.iter().cloned().chain(batch.iter().map(|item| added.with(item))).collect();
            self.run(&command.wrapping(&words, &span))
        })
    }

    /// GNU parallel joins its command into code, and with no command runs its arguments.
    fn parallel(&mut self, command: &Command) -> Walked {
        let arguments = Arguments::leading("parallel", &command.words[1..], 0);
        if arguments.has("--dry-run --dryrun --version --help") {
            return Ok(());
        }
        let mut groups = arguments.rest.split(|word| word.text.starts_with(":::"));
        let template = groups.next().unwrap_or_default();
        let mut items: Vec<String> = groups.flatten().map(|word| word.text.clone()).collect();
        if items.is_empty() {
            items = self.take_records(&arguments)?;
        }
        let placeholder = arguments.value("-I").map_or("{}".into(), |value| value.text);
        let quoted = template.iter().map(|word| word.with(quote(&word.text))).collect::<Vec<_>>();
        let template = joined(if arguments.has("-q --quote") { &quoted } else { template });
        items.iter().try_for_each(|item| {
            let code = match &template {
                None => command.words[0].with(item),
                Some(code) if code.text.contains(&placeholder) || code.text.contains("{1}") => {
                    self.budget.spend(code.text.matches('{').count().saturating_mul(item.len()))?;
                    code.with(
                        code.text.replace("{1}", &placeholder).replace(&placeholder, &quote(item)),
                    )
                }
                Some(code) => code.with(format!("{} {}", code.text, quote(item))),
            };
            self.new_shell(&[], |walk| walk.code(&code))
        })
    }

    fn find(&mut self, command: &Command) -> Walked {
        let search = Search::read(&command.words[1..]);
        for (template, filter) in &search.commands {
            for path in search.found(filter) {
                self.run_filled(template, "{}", &path, command)?;
            }
        }
        search.lines().try_for_each(|line| {
            self.budget.spend(line.len())?;
            self.print(&line)
        })
    }

    fn fd(&mut self, command: &Command) -> Walked {
        let args = &command.words[1..];
        let is_exec = |word: &Field| match word.text.strip_prefix("--") {
            Some(long) => matches!(long, "exec" | "exec-batch"),
            None => {
                word.text.starts_with('-') && word.text.ends_with(['x', 'X']) && word.text.len() < 5
            }
        };
        let (own, rest) = args.split_at(args.iter().position(is_exec).unwrap_or(args.len()));
        let arguments = Arguments::of("fd", own);
        let is_filtered =
            arguments.has("-e --extension -S --size -o --owner --changed-within --changed-before");
        let paths: Vec<String> = match &arguments.operands[..] {
            [pattern, roots @ ..]
                if !is_filtered && !roots.is_empty() && matches!(&*pattern.text, "" | ".") =>
            {
                let roots = roots.iter().filter(|root| !may_be_empty(&root.text));
                roots.map(|root| format!("{}/{STAR}", root.text)).chain([SOME.into()]).collect()
            }
            _ => vec![SOME.into()],
        };
        for action in
            rest.split(|word| word.text == ";").filter(|action| action.first().is_some_and(is_exec))
        {
            let mut template = action[1..].to_vec();
            if let Some(first) =
                template.first().filter(|_| !template.iter().any(|w| w.text.contains('{')))
            {
                let mut added = first.with("{}");
                added.span.range.end = added.span.range.start;
                template.push(added);
            }
            paths.iter().try_for_each(|path| self.run_filled(&template, "{}", path, command))?;
        }
        paths.iter().try_for_each(|path| self.print(&format!("{path}\n")))
    }
}
