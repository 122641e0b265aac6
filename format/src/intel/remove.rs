//! Removing a dump that clreplay had Intel's layer write.

use super::{BINARY, IMAGE, LOCAL, SAMPLER, SVM_OFFSET, VALUE, fields};
use crate::{Source, files};
use std::fs;
use std::path::Path;

/// Removes the files of the layout, and the folder if that empties it.
pub fn remove(folder: &Path) {
    let fixed =
        [super::KERNEL_NAME, super::ENQUEUE_NUMBER, super::BUILD_OPTIONS, super::WORK_SIZES, super::ARGUMENT_TYPES];
    let in_layout = |name: &str| {
        fixed.contains(&name)
            || [super::SPIRV, Source::FILE, "run.py"].contains(&name)
            || [VALUE, LOCAL, SAMPLER, IMAGE, SVM_OFFSET, BINARY].iter().any(|kind| kind.number(name).is_some())
            || fields::data_name(name).is_some()
    };
    for part in
        ["Pre", "Post"].into_iter().filter_map(|side| files::inside(folder, side).ok()).chain([folder.to_owned()])
    {
        files::names_in(&part)
            .iter()
            .filter(|name| in_layout(name))
            .for_each(|name| _ = fs::remove_file(part.join(name)));
        let _ = fs::remove_dir(part);
    }
}
