//! The rules for one kernel, and what they come to for each of its arguments.

use super::allowance::{Allowance, ToleranceMode};
use super::numbers::check_tolerance;
use super::type_spec::TypeSpec;
use crate::basics::error::Result;
use clreplay_compare::Tolerance;
use clreplay_format::{Launch, Region};
use serde::{Deserialize, Serialize};

/// The name by which rules and results know what a kernel prints.
pub(crate) const PRINTED: &str = "printf";

/// How one region of memory is compared.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Criteria {
    pub ty: Option<TypeSpec>,
    pub allowance: Allowance,
    /// The bound that `auto` assumes where the specification has none. Only rules for a whole kernel have it.
    pub native_ulp: Option<u32>,
    /// Whether runs on the same inputs may differ. Only rules for a whole kernel have it.
    pub nondeterministic: Option<bool>,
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
            allowance: self.allowance.or(weaker.allowance),
            native_ulp: self.native_ulp.or(weaker.native_ulp),
            nondeterministic: self.nondeterministic.or(weaker.nondeterministic),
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
    pub(super) fn for_all(allowance: Allowance, native_ulp: Option<u32>) -> Self {
        Self { arg: None, criteria: Criteria { allowance, native_ulp, ..Criteria::default() } }
    }
}

/// How to compare the outputs of one kernel. The default is exact; a [`RuleBook`](crate::RuleBook) gives others.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Rules {
    /// The strongest first.
    pub(super) rules: Vec<Rule>,
    /// Whether `auto` for some of an argument's numbers holds for all of them.
    pub(super) spreads_auto: bool,
}

impl Rules {
    /// One tolerance for all the memory. It is an error if that would excuse every number.
    pub fn with_tolerance(tolerance: Tolerance) -> Result<Self> {
        check_tolerance(&tolerance, None)?;
        Ok(Self { rules: vec![Rule::for_all(Allowance::new(tolerance, None, None), None)], ..Self::default() })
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
        Criteria { ty: own.ty.or(inherited_type), allowance: inherited.allowance, ..own }
    }

    /// The criteria for an argument that is no memory.
    pub(crate) fn for_arg(&self, launch: &Launch, index: usize) -> Criteria {
        self.merged(|selector| names_arg(selector, launch, index))
    }

    /// The criteria for a program-scope variable, or for [`PRINTED`].
    pub(crate) fn for_name(&self, name: &str) -> Criteria {
        self.merged(|selector| selector == name)
    }

    pub(crate) fn native_ulp(&self) -> Option<u32> {
        self.merged(|_| false).native_ulp
    }

    pub(crate) fn is_nondeterministic(&self) -> bool {
        self.merged(|_| false).nondeterministic == Some(true)
    }

    /// The rules to measure noise by. A tighter rule for floats alone, or for integers, has no say in that.
    pub(crate) fn for_measuring(&self) -> Self {
        Self { spreads_auto: true, ..self.clone() }
    }

    /// Gives an argument a type, unless a rule does.
    pub(crate) fn fall_back_on_type(&mut self, index: usize, name: &str) {
        let criteria = Criteria { ty: Some(TypeSpec::flat(name)), ..Criteria::default() };
        self.rules.push(Rule { arg: Some(index.to_string()), criteria });
    }

    /// Gives an argument another shape, if a rule has given it one.
    pub(crate) fn reshape(&mut self, launch: &Launch, index: usize, shape: &[usize]) {
        let Some(ty) = self.for_arg(launch, index).ty else { return };
        let criteria = Criteria { ty: Some(TypeSpec { shape: shape.into(), ..ty }), ..Criteria::default() };
        self.rules.insert(0, Rule { arg: Some(index.to_string()), criteria });
    }

    /// Has the rules that know an argument of a launch by its index use its name, which further arguments do not shift.
    pub(crate) fn use_names_of(&mut self, launch: &Launch) {
        for selector in self.rules.iter_mut().filter_map(|rule| rule.arg.as_mut()) {
            if let Ok(index) = selector.strip_prefix("arg").unwrap_or(selector).parse::<usize>()
                && launch.args.iter().all(|arg| arg.name.as_ref() != Some(selector))
                && let Some(name) = launch.args.get(index).and_then(|arg| arg.name.as_ref())
            {
                selector.clone_from(name);
            }
        }
    }

    /// The same, with this mode wherever no rule names a tolerance.
    pub(crate) fn falling_back_on(mut self, mode: ToleranceMode) -> Self {
        self.rules.push(Rule::for_all(Allowance::new(Tolerance::default(), None, Some(mode)), None));
        self
    }

    /// The same types, order and ignored arguments, compared bit for bit.
    pub(crate) fn without_tolerance(&self) -> Self {
        let mut exact = self.clone();
        for rule in &mut exact.rules {
            rule.criteria.allowance = Allowance::default();
        }
        exact
    }

    /// The same fixed tolerances, with this mode for all the memory.
    pub(crate) fn with_mode(&self, mode: ToleranceMode) -> Self {
        let mut changed = self.clone();
        for rule in &mut changed.rules {
            rule.criteria.allowance = rule.criteria.allowance.with_mode(mode);
        }
        changed.falling_back_on(mode)
    }

    /// The same, under criteria for all the memory that outrank the others.
    pub(crate) fn overruled_by(&self, criteria: Criteria) -> Self {
        let mut changed = self.clone();
        changed.rules.insert(0, Rule { arg: None, criteria });
        changed
    }

    /// The same for just these regions, whatever the rules ignore.
    pub(crate) fn comparing_only(&self, regions: &[Region]) -> Self {
        let mut changed = self.overruled_by(Criteria { ignore: Some(true), ..Criteria::default() });
        for region in regions {
            let criteria = Criteria { ignore: Some(false), ..Criteria::default() };
            changed.rules.insert(0, Rule { arg: Some(region.id.clone()), criteria });
        }
        changed
    }

    /// The same for a launch that has only the arguments of these indices, and less of their memory.
    pub(crate) fn for_part_of(&self, launch: &Launch, kept: &[usize]) -> Self {
        let mut rules = Vec::new();
        for (index, &former) in kept.iter().enumerate() {
            let criteria = self.for_arg(launch, former);
            let ty = criteria.ty.as_ref().map(|ty| TypeSpec::flat(&ty.name));
            rules.push(Rule { arg: Some(index.to_string()), criteria: Criteria { ty, ..criteria } });
        }
        let is_of_an_argument = |selector: &str| (0..launch.args.len()).any(|index| names_arg(selector, launch, index));
        rules.extend(self.rules.iter().filter(|rule| !rule.arg.as_deref().is_some_and(is_of_an_argument)).cloned());
        Self { rules, ..self.clone() }
    }

    fn merged(&self, is_named: impl Fn(&str) -> bool) -> Criteria {
        let mut criteria = Criteria::default();
        for rule in &self.rules {
            if rule.arg.as_deref().is_none_or(&is_named) {
                criteria = criteria.or(&rule.criteria);
            }
        }
        if self.spreads_auto {
            criteria.allowance = criteria.allowance.wholly_auto();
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
