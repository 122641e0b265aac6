//! How a dispatch's memory is divided for comparing and showing it.

use crate::{AllocationKind, Arg, Binding, Launch, View};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Before => "before",
            Self::After => "after",
        }
    }
}

/// An argument's memory, or other memory that the kernel can reach.
#[derive(Debug, Clone, PartialEq)]
pub struct Region {
    /// None where it is no argument.
    pub arg: Option<usize>,
    /// `arg<i>` or `indirect<j>`: safe in a path.
    pub id: String,
    pub view: View,
}

impl Launch {
    /// Each memory argument as the kernel sees it, then whatever those leave out. Together they cover every byte.
    pub fn regions(&self) -> Vec<Region> {
        self.regions_of(|binding| binding.view())
    }

    /// The regions to compare. Where several pointers share an allocation, each ends at the next, so that its
    /// bytes are judged by one type. With `whole`, the first pointer also takes the bytes in front of it.
    pub fn compared_regions(&self, whole: bool) -> Vec<Region> {
        self.regions_of(|binding| {
            let &Binding::Pointer(view) = binding else { return binding.view() };
            let others = self.args.iter().filter_map(|arg| arg.binding.view());
            let starts: Vec<u64> = others.filter(|v| v.allocation == view.allocation).map(|v| v.offset).collect();
            let end = starts.iter().copied().filter(|&start| start > view.offset).min();
            let offset = if whole && starts.iter().all(|&start| start >= view.offset) { 0 } else { view.offset };
            Some(View { offset, size: end.unwrap_or(view.offset + view.size) - offset, ..view })
        })
    }

    fn regions_of(&self, view_of: impl Fn(&Binding) -> Option<View>) -> Vec<Region> {
        let views = self.args.iter().enumerate().filter_map(|(index, arg)| Some((index, view_of(&arg.binding)?)));
        let mut regions: Vec<_> = views.map(|(i, view)| Region { arg: Some(i), id: format!("arg{i}"), view }).collect();
        let bound = regions.len();
        let mut covered = vec![Vec::new(); self.allocations.len()];
        regions.iter().for_each(|region| covered[region.view.allocation].push((region.view.offset, region.view.size)));
        for (allocation, mut views) in covered.into_iter().enumerate() {
            views.sort_unstable();
            views.push((self.allocations[allocation].size, 0));
            let mut reached = 0;
            for (offset, size) in views {
                if offset > reached {
                    let view = View { allocation, offset: reached, size: offset - reached };
                    regions.push(Region { arg: None, id: format!("indirect{}", regions.len() - bound), view });
                }
                reached = reached.max(offset + size);
            }
        }
        regions
    }

    /// The arguments that are views of an allocation.
    pub fn args_on(&self, allocation: usize) -> impl Iterator<Item = &Arg> {
        self.args.iter().filter(move |arg| arg.binding.view().is_some_and(|view| view.allocation == allocation))
    }

    /// The buffer to put under an image. PoCL takes no sub-buffer there, and one at the start needs none.
    pub fn backing(&self, image: View) -> View {
        if image.offset == 0 { View { size: self.allocations[image.allocation].size, ..image } } else { image }
    }

    /// Whether words of an allocation that lead into SVM or USM are taken to be pointers.
    pub fn may_hold_pointers(&self, allocation: usize) -> bool {
        self.allocations[allocation].kind != AllocationKind::Image
            && (self.follows_pointers() || self.args_on(allocation).any(Arg::may_hold_pointers))
    }

    /// The same for an argument that is passed by value.
    pub fn value_may_hold_pointers(&self, arg: &Arg) -> bool {
        arg.may_hold_pointers()
            || (self.follows_pointers() && arg.type_name.as_ref().is_some_and(|name| name.contains("long")))
    }

    fn follows_pointers(&self) -> bool {
        self.allocations.iter().any(|allocation| allocation.indirect)
    }

    /// The argument that a region belongs to, or else the first that points into the same allocation.
    pub fn owner_of(&self, region: &Region) -> Option<usize> {
        let shares = |arg: &Arg| arg.binding.view().is_some_and(|view| view.allocation == region.view.allocation);
        region.arg.or_else(|| self.args.iter().position(shares))
    }

    /// What reports call a region: the argument's name where it is known.
    pub fn region_name(&self, region: &Region) -> String {
        region.arg.and_then(|index| self.args[index].name.clone()).unwrap_or_else(|| region.id.clone())
    }
}
