//! How a dispatch's memory is divided for comparing and showing it.

use super::allocation::View;
use super::argument::Binding;
use super::launch::Launch;

/// An argument's memory, or other memory that the kernel can reach.
#[derive(Debug, Clone, PartialEq)]
pub struct Region {
    /// The index of the argument, if it is one.
    pub arg: Option<usize>,
    /// A name that is safe in a path: `arg<i>` or `indirect<j>`.
    pub id: String,
    pub view: View,
}

impl Launch {
    /// Each memory argument as the kernel sees it, then whatever those leave out. Together they cover every byte.
    pub fn regions(&self) -> Vec<Region> {
        self.regions_of(Binding::view)
    }

    /// The regions to compare. Where several pointers share an allocation, each ends at the next, so that its
    /// bytes are judged by one type. With `whole`, the first pointer also takes the bytes in front of it.
    pub fn compared_regions(&self, whole: bool) -> Vec<Region> {
        self.regions_of(|binding| match binding {
            Binding::Pointer(view) => Some(self.up_to_next_pointer(*view, whole)),
            _ => binding.view(),
        })
    }

    fn up_to_next_pointer(&self, pointer: View, whole: bool) -> View {
        let neighbours = self.args_on(pointer.allocation).filter_map(|arg| arg.binding.view());
        let starts: Vec<u64> = neighbours.map(|view| view.offset).collect();
        let is_first = starts.iter().all(|&start| start >= pointer.offset);
        let next = starts.into_iter().filter(|&start| start > pointer.offset).min();

        let offset = if whole && is_first { 0 } else { pointer.offset };
        let end = next.unwrap_or(pointer.offset + pointer.size);
        View { allocation: pointer.allocation, offset, size: end - offset }
    }

    fn regions_of(&self, view_of: impl Fn(&Binding) -> Option<View>) -> Vec<Region> {
        let mut regions = Vec::new();
        for (index, arg) in self.args.iter().enumerate() {
            if let Some(view) = view_of(&arg.binding) {
                regions.push(Region { arg: Some(index), id: format!("arg{index}"), view });
            }
        }

        for (index, view) in self.memory_outside(&regions).into_iter().enumerate() {
            regions.push(Region { arg: None, id: format!("indirect{index}"), view });
        }
        regions
    }

    /// The parts of the allocations that no region covers.
    fn memory_outside(&self, regions: &[Region]) -> Vec<View> {
        let mut covered = vec![Vec::new(); self.allocations.len()];
        for Region { view, .. } in regions {
            covered[view.allocation].push(view.offset..view.offset + view.size);
        }

        let mut gaps = Vec::new();
        for (allocation, mut ranges) in covered.into_iter().enumerate() {
            ranges.sort_unstable_by_key(|range| range.start);
            // An empty range at the end closes the last gap.
            let size = self.allocations[allocation].size;
            ranges.push(size..size);

            let mut reached = 0;
            for range in ranges {
                if range.start > reached {
                    gaps.push(View { allocation, offset: reached, size: range.start - reached });
                }
                reached = reached.max(range.end);
            }
        }
        gaps
    }

    /// The argument that a region belongs to, or else the first that points into the same allocation.
    pub fn owner_of(&self, region: &Region) -> Option<usize> {
        region.arg.or_else(|| self.args.iter().position(|arg| arg.is_view_of(region.view.allocation)))
    }

    /// What reports call a region: the argument's name where it is known.
    pub fn region_name(&self, region: &Region) -> String {
        let arg_name = region.arg.and_then(|index| self.args[index].name.as_ref());
        arg_name.unwrap_or(&region.id).clone()
    }
}
