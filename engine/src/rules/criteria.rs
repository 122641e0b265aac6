//! The rules for one kernel, and what they come to for each of its arguments.

use super::numbers::check_tolerance;
use super::type_spec::TypeSpec;
use crate::basics::error::Result;
use clreplay_compare::Tolerance;
use clreplay_format::{Launch, Region};
use serde::{Deserialize, Serialize};

/// The name by which rules and results know what a kernel prints.
pub(crate) const PRINTED: &str = "printf";

/// How one region of memory is compared.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Criteria {
    pub ty: Option<TypeSpec>,
    pub tolerance: Tolerance,
    pub ignore: Option<bool>,
    pub unordered: Option<bool>,
    /// A name that it shares with the unordered arguments whose records go with its own.
    pub tie: Option<String>,
}

impl Criteria {
    pub(crate) fn is_ignored(&self) -> bool {
        self.ignore == Some(true)
    }

    pub(crate) fn is_unordered(&self) -> bool {
        self.unordered == Some(true)
    }

    /// Takes from `weaker` whatever this leaves unset.
    fn or(self, weaker: &Self) -> Self {
        Self {
            ty: self.ty.or_else(|| weaker.ty.clone()),
            tolerance: self.tolerance.or(weaker.tolerance),
            ignore: self.ignore.or(weaker.ignore),
            unordered: self.unordered.or(weaker.unordered),
            tie: self.tie.or_else(|| weaker.tie.clone()),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Rule {
    /// An argument's name or index. None stands for all the memory.
    pub arg: Option<String>,
    pub criteria: Criteria,
}

impl Rule {
    pub(super) fn for_all(tolerance: Tolerance) -> Self {
        Self { arg: None, criteria: Criteria { tolerance, ..Criteria::default() } }
    }
}

/// How to compare the outputs of one kernel. The default is exact; a [`RuleBook`](crate::RuleBook) gives others.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Rules {
    /// The strongest first.
    pub(super) rules: Vec<Rule>,
}

impl Rules {
    /// One tolerance for all the memory. It is an error if that would excuse every number.
    pub fn with_tolerance(tolerance: Tolerance) -> Result<Self> {
        check_tolerance(&tolerance)?;
        Ok(Self { rules: vec![Rule::for_all(tolerance)] })
    }

    pub(crate) fn for_region(&self, launch: &Launch, region: &Region) -> Criteria {
        let own = self.merged(|selector| names_region(selector, launch, region));
        if region.arg.is_some() {
            return own;
        }
        let Some(owner) = launch.owner_of(region) else { return own };

        // The bytes in front of a pointer are numbers like those behind it, but are never ignored with them.
        let inherited = self.merged(|selector| selector == region.id || names_arg(selector, launch, owner));
        let inherited_type = inherited.ty.map(|ty| TypeSpec::flat(&ty.name));
        Criteria { ty: own.ty.or(inherited_type), tolerance: inherited.tolerance, ..own }
    }

    /// The criteria for an argument that is no memory.
    pub(crate) fn for_arg(&self, launch: &Launch, index: usize) -> Criteria {
        self.merged(|selector| names_arg(selector, launch, index))
    }

    /// The criteria for a program-scope variable, or for [`PRINTED`].
    pub(crate) fn for_name(&self, name: &str) -> Criteria {
        self.merged(|selector| selector == name)
    }

    /// The same types, order and ignored arguments, compared bit for bit.
    pub(crate) fn without_tolerance(&self) -> Self {
        let mut exact = self.clone();
        for rule in &mut exact.rules {
            rule.criteria.tolerance = Tolerance::default();
        }
        exact
    }

    fn merged(&self, is_named: impl Fn(&str) -> bool) -> Criteria {
        let mut criteria = Criteria::default();
        for rule in &self.rules {
            if rule.arg.as_deref().is_none_or(&is_named) {
                criteria = criteria.or(&rule.criteria);
            }
        }
        criteria
    }
}

pub(super) fn names_arg(selector: &str, launch: &Launch, index: usize) -> bool {
    selector.parse() == Ok(index) || launch.args[index].name.as_deref() == Some(selector)
}

pub(super) fn names_region(selector: &str, launch: &Launch, region: &Region) -> bool {
    selector == region.id || region.arg.is_some_and(|index| names_arg(selector, launch, index))
}
