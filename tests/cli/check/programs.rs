//! The forms of memory and of programs that only an application can make.

use crate::support::{Runtime, Scene, check_each};

const ON_THE_DEVICE: &str = "--only bounds,nan,uninitialized";

#[test]
fn sound_cases_of_the_corpus_are_clean() {
    let cases = ["cases sub_overlap", "cases svm_base", "memory svm_stores_pointers"];
    check_each(cases, |case| {
        Scene::with_case(case).ok(&format!("clreplay check c {ON_THE_DEVICE} --strict")).says("clean");
    });
}
