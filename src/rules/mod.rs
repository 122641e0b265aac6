//! What the flags and `clreplay.toml` say about a dispatch: sources, types and tolerances.

mod config;
mod flags;
mod source;
mod type_spec;

pub use flags::{ConfigFlags, RuleBook, RuleFlags, TypeFlags, non_negative};
pub use source::{SourceFlags, SourceRule};
pub use type_spec::TypeSpec;

use clreplay_compare::Tolerance;
use clreplay_format::{Launch, Region};
use serde::{Deserialize, Serialize};

/// How one region of memory is compared.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Settings {
    pub ty: Option<TypeSpec>,
    pub tolerance: Tolerance,
    pub ignore: Option<bool>,
    pub unordered: Option<bool>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Rule {
    /// A name or an index. None for all the memory.
    arg: Option<String>,
    settings: Settings,
}

/// The rules for one kernel.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Rules {
    /// The strongest first.
    rules: Vec<Rule>,
    pub source: SourceRule,
    /// The configuration file in use.
    pub config: Option<String>,
}

fn names_arg(selector: &str, launch: &Launch, index: usize) -> bool {
    selector.parse() == Ok(index) || launch.args[index].name.as_deref() == Some(selector)
}

fn names_region(selector: &str, launch: &Launch, region: &Region) -> bool {
    region.arg.is_some_and(|index| names_arg(selector, launch, index)) || selector == region.id
}

impl Rules {
    pub fn for_region(&self, launch: &Launch, region: &Region) -> Settings {
        let own = self.merged(|selector| names_region(selector, launch, region));
        match launch.owner_of(region).filter(|_| region.arg.is_none()) {
            // The bytes in front of a pointer are numbers like those behind it, but are never ignored with them.
            Some(owner) => {
                let inherited = self.merged(|selector| selector == region.id || names_arg(selector, launch, owner));
                Settings {
                    ty: own.ty.clone().or(inherited.ty.map(TypeSpec::without_shape)),
                    tolerance: inherited.tolerance,
                    ..own
                }
            }
            None => own,
        }
    }

    /// For an argument that is no memory.
    pub fn for_arg(&self, launch: &Launch, index: usize) -> Settings {
        self.merged(|selector| names_arg(selector, launch, index))
    }

    fn merged(&self, names: impl Fn(&str) -> bool) -> Settings {
        let applying = self.rules.iter().filter(|rule| rule.arg.as_deref().is_none_or(&names));
        applying.fold(Settings::default(), |stronger, Rule { settings: weaker, .. }| Settings {
            ty: stronger.ty.or_else(|| weaker.ty.clone()),
            tolerance: stronger.tolerance.or(weaker.tolerance),
            ignore: stronger.ignore.or(weaker.ignore),
            unordered: stronger.unordered.or(weaker.unordered),
        })
    }
}
