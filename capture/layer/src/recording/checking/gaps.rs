//! Tells the launcher, once, of each kind of thing that the layer lets go.

use crate::panics::lock;
use crate::recording::recorder::Recorder;
use clreplay_protocol::{Gap, Observation};
use std::collections::BTreeSet;
use std::sync::Mutex;

static TOLD: Mutex<BTreeSet<Gap>> = Mutex::new(BTreeSet::new());

pub fn report(recorder: &Recorder, gap: Gap) {
    let is_news = lock(&TOLD).insert(gap.clone());
    if is_news {
        recorder.observe(Observation::Gap { moment: recorder.now(), gap });
    }
}
