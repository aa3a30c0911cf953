//! The recipes in the manual do what their tables say.

use super::assert_verdicts;
use crate::support::Scratch;

const PAGE: &str = include_str!("../../../docs/recipes.md");
const OWN: &str = "version: 1\nblocks: [{id: own, program: sudo, message: m}]";

/// The code spans in the line of `recipe` that starts with `label`.
fn commands<'a>(recipe: &'a str, label: &str) -> Vec<&'a str> {
    let line = recipe.lines().find(|line| line.starts_with(label)).expect(recipe);
    line.split('`').skip(1).step_by(2).collect()
}

#[test]
fn each_recipe_gives_the_verdicts_that_it_lists() {
    let recipes: Vec<_> = PAGE.split("```yaml\n").skip(1).collect();
    assert!(recipes.len() >= 6);
    for recipe in recipes {
        let scratch = Scratch::new();
        let (yaml, rest) = recipe.split_once("```").unwrap();
        // The recipe stands where the user's policy would, so what it includes of theirs moves aside.
        scratch.write("home/own.yaml", OWN);
        scratch.policy(yaml.replace("~/.config/forge-bash/policy.yaml", "~/own.yaml"));
        assert_eq!(scratch.cli(&["policy", "validate"]).code, 0, "{yaml}");
        assert_verdicts(&scratch, &commands(rest, "- Blocks"), &commands(rest, "- Allows"));
    }
}
