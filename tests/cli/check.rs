//! `check` on captures: the faults that it finds, what it says it has covered, and how it reports.

mod coverage;
mod hazards;
mod programs;
mod reports;

const PAST_THE_END: &str = "kernel void k(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = in[i + 1]; // <b>next</b>
}";
const RACY: &str = "kernel void k(global const int *in, global int *out) {
    out[get_global_id(0)] = in[get_global_id(0)];
    out[get_global_id(0)] += out[in[3]];
}";
const SOUND: &str = "kernel void k(global const int *in, global int *out) { out[get_global_id(0)] = in[0] + 1; }";
const LAUNCH: &str = "--global 64 --local 16 --arg in=range:64 --arg out=zeros:64";
