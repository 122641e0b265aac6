//! The application's own enqueue, which the layer makes on its behalf.

use super::queue_lock;
use crate::boundary::types::Handle;

/// Makes the application's call, with a wait list and a place for its event.
pub trait Enqueue: FnOnce(&[Handle], Option<&mut Handle>) -> i32 {}
impl<F: FnOnce(&[Handle], Option<&mut Handle>) -> i32> Enqueue for F {}

/// Makes the call as it is.
pub fn forward(queue: Handle, wait_list: &[Handle], event: Option<&mut Handle>, enqueue: impl Enqueue) -> i32 {
    let _inside = queue_lock::enter(queue);
    enqueue(wait_list, event)
}
