//! Reads one line of commands into an outline. A line runs to the first newline that is outside
//! every compound command.

use super::lexer::{Lexed, Lexer, Stop};
use super::limit::{Limit, MAX_NESTING, MAX_STAGES};
use super::outline::{Open, Outline, Piece};
use super::structure;
use super::tree::{Each, Node, Patterns, Problem, Word};
use super::word::Mode;

/// Each comes before those that it starts with.
const OPERATORS: &[&str] = &[";;&", ";;", ";&", ";", "&&", "&", "||", "|&", "|", ")"];

const OPENERS: &[&str] = &["{", "if", "while", "until", "for", "select", "case", "[["];
const OTHER_KEYWORDS: &[&str] =
    &["then", "elif", "else", "fi", "do", "done", "esac", "}", "function", "coproc", "!"];

/// What a token of the outline costs tree-sitter.
const TOKEN_COST: usize = 250;

impl Lexer<'_> {
    /// Gives `None` for a line with no command.
    pub fn line(&mut self) -> Lexed<Option<Node>> {
        let (start, depth) = (self.at, self.depth);
        let mut outline = Outline::default();
        let read = self.read_outline(&mut outline);
        self.depth = depth;
        read?;
        if outline.text.is_empty() {
            return Ok(None);
        }
        self.budget.spend(TOKEN_COST)?;
        let linked = outline.after_link.then_some("a `|`, `&&` or `||`");
        if let Some(what) = outline.open.last().map(|open| open.describe()).or(linked) {
            if outline.problem.is_none() && self.peek().is_none() {
                self.left_open.get_or_insert(what);
            }
            outline.problem.get_or_insert_with(|| format!("{what} is never finished"));
        }
        let tree = if outline.problem.is_none() { structure::parse(&mut outline) } else { None };
        let problem = outline.problem.take();
        let leftovers = outline.leftovers();
        if leftovers.is_empty() && tree.is_some() {
            return Ok(tree);
        }
        let reason = problem.unwrap_or_else(|| "a keyword is missing or out of place".into());
        let problem = Box::new(Problem { reason, span: self.span(start) });
        Ok(Some(Node::Unread(problem, tree.into_iter().chain(leftovers).collect())))
    }

    fn read_outline(&mut self, outline: &mut Outline) -> Lexed<()> {
        let depth = self.depth;
        // The pipes so far in the current pipeline, for each open compound command.
        let mut pipes = Vec::new();
        loop {
            self.depth = depth + outline.open.len();
            if self.depth > MAX_NESTING {
                return Err(Limit::Nesting.into());
            }
            pipes.resize(outline.open.len() + 1, 0);
            let pipes = &mut pipes[outline.open.len()];
            self.skip_blanks();
            if self.peek().is_none() || self.eat("\n") {
                self.read_heredocs()?;
                if outline.after_command {
                    *pipes = 0;
                }
                if self.peek().is_none() || (outline.open.is_empty() && !outline.after_link) {
                    return Ok(());
                }
                outline.terminate();
                continue;
            }
            if self.at_closer(outline) {
                return Ok(());
            }
            self.budget.spend(TOKEN_COST)?;
            match if self.sees("&>") { None } else { self.eat_any(OPERATORS) } {
                Some("|" | "|&") if *pipes + 1 >= MAX_STAGES => return Err(Limit::Stages.into()),
                Some("|" | "|&") => {
                    *pipes += 1;
                    outline.pipe();
                }
                Some(operator) => {
                    *pipes = 0;
                    self.operator(operator, outline)?;
                }
                None => self.command(outline)?,
            }
        }
    }

    /// Whether the substitution that the line stands in ends here.
    fn at_closer(&mut self, outline: &Outline) -> bool {
        let Some(closer) = self.closer else { return false };
        let is_taken = outline.open.iter().any(|open| match open {
            Open::Subshell => closer == ")",
            Open::Group | Open::BracedDo => closer == "}",
            _ => false,
        });
        !is_taken && self.sees(closer)
    }

    fn operator(&mut self, operator: &str, outline: &mut Outline) -> Lexed<()> {
        match operator {
            ")" => self.close(outline, ")", Open::Subshell, ")")?,
            ";;" | ";&" | ";;&" => {
                if outline.keyword(operator, Open::Case, ";;") {
                    self.case_patterns(outline, operator != ";;")?;
                }
            }
            _ => outline.operator(operator, matches!(operator, "&&" | "||")),
        }
        Ok(())
    }

    /// Reads what stands where a command may begin.
    fn command(&mut self, outline: &mut Outline) -> Lexed<()> {
        let start = self.at;
        if let Some(expression) = self.arithmetic()? {
            outline.begin("((");
            let word = Word { parts: vec![expression], span: self.span(start) };
            return self.test(outline, vec![word]);
        }
        if self.eat("(") {
            return self.open(outline, "(");
        }
        // Inside `${ …; }` a closing brace needs no blank after it.
        if self.closer == Some("}") && self.eat("}") {
            return self.keyword(outline, "}");
        }
        if let Some(opener) = self.eat_word(OPENERS) {
            return self.open(outline, opener);
        }
        if let Some(keyword) = self.eat_word(OTHER_KEYWORDS) {
            return self.keyword(outline, keyword);
        }
        if self.time_keyword()? {
            return Ok(());
        }
        let simple = self.simple()?;
        outline.begin(simple.span.text());
        if let [name] = simple.words.as_slice()
            && simple.assignments.len() + simple.redirects.len() + simple.declarations.len() == 0
            && self.empty_parentheses()?
        {
            begin_function(outline, name);
            return Ok(());
        }
        outline.place(" ", Piece::Command(Node::Simple(Box::new(simple))), "");
        outline.after_command = true;
        Ok(())
    }

    fn open(&mut self, outline: &mut Outline, opener: &str) -> Lexed<()> {
        outline.begin(opener);
        let (written, open) = match opener {
            "(" => (" (", Open::Subshell),
            "{" => (" {", Open::Group),
            "if" => (" if", Open::If),
            "while" | "until" => (" while", Open::Loop),
            "for" | "select" => return self.for_head(outline),
            "case" => return self.case_head(outline),
            _ => {
                let words = self.conditional()?;
                return self.test(outline, words);
            }
        };
        outline.text.push_str(written);
        outline.open.push(open);
        Ok(())
    }

    fn keyword(&mut self, outline: &mut Outline, keyword: &str) -> Lexed<()> {
        match keyword {
            "then" | "elif" | "else" => {
                outline.keyword(keyword, Open::If, keyword);
            }
            "do" => {
                let fits = outline.keyword(keyword, Open::Loop, keyword);
                if let Some(open) = outline.open.last_mut().filter(|_| fits) {
                    *open = Open::Do;
                }
            }
            "fi" => self.close(outline, keyword, Open::If, keyword)?,
            "done" => self.close(outline, keyword, Open::Do, keyword)?,
            "esac" => {
                // tree-sitter-bash wants every arm ended.
                outline.keyword(keyword, Open::Case, ";;");
                self.close(outline, keyword, Open::Case, keyword)?;
            }
            "}" if outline.open.last() == Some(&Open::BracedDo) => {
                self.close(outline, keyword, Open::BracedDo, "done")?;
            }
            "}" => self.close(outline, keyword, Open::Group, keyword)?,
            "function" => {
                outline.begin(keyword);
                self.skip_blanks();
                let name = self.word(Mode::Word)?;
                self.empty_parentheses()?;
                begin_function(outline, &name);
            }
            "coproc" => self.coprocess_name()?,
            _ => outline.negated = true,
        }
        Ok(())
    }

    fn close(
        &mut self,
        outline: &mut Outline,
        token: &str,
        open: Open,
        written: &str,
    ) -> Lexed<()> {
        if outline.keyword(token, open, written) {
            outline.open.pop();
        }
        let redirects = self.trailing_redirects()?;
        if !redirects.is_empty() {
            outline.attach(Piece::Redirects(redirects));
        }
        end_compound(outline);
        Ok(())
    }

    fn test(&mut self, outline: &mut Outline, words: Vec<Word>) -> Lexed<()> {
        let node = Node::Redirected(Box::new(Node::Test(words)), self.trailing_redirects()?);
        outline.place(" ", Piece::Command(node), "");
        end_compound(outline);
        Ok(())
    }

    fn trailing_redirects(&mut self) -> Lexed<Vec<super::Redirect>> {
        std::iter::from_fn(|| {
            self.skip_blanks();
            self.redirect().transpose()
        })
        .collect()
    }

    /// Takes `time` and its options, unless they are those of the program of that name.
    fn time_keyword(&mut self) -> Lexed<bool> {
        let taken = self.attempt(|lexer| {
            if lexer.eat_word(&["time"]).is_none() {
                return Ok(None);
            }
            lexer.skip_blanks();
            while lexer.eat_word(&["-p", "--"]).is_some() {
                lexer.skip_blanks();
            }
            let follows = lexer.peek().is_some_and(|next| !b"-;&|)\n".contains(&next));
            Ok(follows.then_some(()))
        })?;
        Ok(taken.is_some())
    }

    /// Takes the `NAME` of `coproc NAME { …; }`. Before a simple command there is none.
    fn coprocess_name(&mut self) -> Lexed<()> {
        let taken = self.attempt(|lexer| {
            lexer.skip_blanks();
            if lexer.eat_word(OPENERS).is_some() {
                return Ok(None);
            }
            lexer.take_while(super::lexer::is_name_byte);
            lexer.skip_blanks();
            let end = lexer.at;
            let compound = lexer.eat("(") || lexer.eat_word(OPENERS).is_some();
            lexer.at = end;
            Ok(compound.then_some(()))
        });
        taken.map(drop)
    }

    fn empty_parentheses(&mut self) -> Lexed<bool> {
        let taken = self.attempt(|lexer| {
            let both = ["(", ")"].iter().all(|token| {
                lexer.skip_blanks();
                lexer.eat(token)
            });
            Ok(both.then_some(()))
        })?;
        Ok(taken.is_some())
    }

    /// Reads the words after `[[`, and the `]]`.
    fn conditional(&mut self) -> Lexed<Vec<Word>> {
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_word(&["]]"]).is_some() {
                return Ok(words);
            }
            if words.last().and_then(Word::plain) == Some("=~") {
                words.push(self.word(Mode::Regex)?);
            } else if self.at_word() {
                words.push(self.word(Mode::Word)?);
            } else if self.eat_any(&["&&", "||", "(", ")", "<", ">"]).is_none() {
                return Err(Stop::Unclosed("a `[[`"));
            }
        }
    }

    /// Reads from after `for` to the loop's body.
    fn for_head(&mut self, outline: &mut Outline) -> Lexed<()> {
        self.skip_blanks();
        let start = self.at;
        if let Some(expression) = self.arithmetic()? {
            let word = Word { parts: vec![expression], span: self.span(start) };
            outline.place(" while ", Piece::Command(Node::Test(vec![word])), " ;");
        } else {
            let variable = self.word(Mode::Word)?.plain().unwrap_or_default().into();
            self.skip_lines()?;
            let items = self.eat_word(&["in"]).map(|_| self.words(None)).transpose()?;
            outline.place(" for ", Piece::Each(Each { variable, items }), " ;");
        }
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_word(&["{"]).is_some() {
            outline.text.push_str(" do");
            outline.open.push(Open::BracedDo);
        } else {
            outline.open.push(Open::Loop);
        }
        Ok(())
    }

    /// Reads from after `case` to the body of the first arm.
    fn case_head(&mut self, outline: &mut Outline) -> Lexed<()> {
        self.skip_blanks();
        outline.place(" case ", Piece::Subject(self.word(Mode::Word)?), " in");
        outline.open.push(Open::Case);
        self.skip_lines()?;
        if self.eat_word(&["in"]).is_none() && self.peek().is_some() {
            outline.reject("case");
        }
        self.case_patterns(outline, false)
    }

    /// Reads the `a|b)` of an arm, or the `esac`.
    fn case_patterns(&mut self, outline: &mut Outline, fallen_into: bool) -> Lexed<()> {
        self.skip_lines()?;
        if self.eat_word(&["esac"]).is_some() {
            return self.close(outline, "esac", Open::Case, "esac");
        }
        self.eat("(");
        let words = self.words(Some("|"))?;
        if !self.eat(")") && self.peek().is_some() {
            outline.reject("case");
        }
        self.budget.spend(2 * TOKEN_COST)?;
        outline.place(" ", Piece::Patterns(Patterns { words, fallen_into }), " )");
        Ok(())
    }

    /// Reads words up to the next operator that isn't `separator`.
    fn words(&mut self, separator: Option<&str>) -> Lexed<Vec<Word>> {
        let mut words = Vec::new();
        loop {
            self.skip_blanks();
            if self.at_word() {
                words.push(self.word(Mode::Word)?);
            } else if !separator.is_some_and(|separator| self.eat(separator)) {
                return Ok(words);
            }
        }
    }
}

/// Any compound command can be a function's body, but tree-sitter-bash knows only some. In the
/// outline, braces go around it.
fn begin_function(outline: &mut Outline, name: &Word) {
    let name = name.plain().unwrap_or(name.span.text());
    outline.place(" function ", Piece::FunctionName(name.into()), " {");
    outline.open.push(Open::Function);
}

fn end_compound(outline: &mut Outline) {
    outline.after_command = true;
    if outline.open.last() == Some(&Open::Function) {
        outline.keyword("}", Open::Function, "}");
        outline.open.pop();
        outline.after_command = true;
    }
}
