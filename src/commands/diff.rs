use super::KernelFilter;
use crate::console::Stream;
use crate::exit::{Exit, Result};
use crate::judge::{Judge, compare_runs};
use crate::load::{self, Entry};
use crate::report::{DispatchResult, Divergence, ReportFlags, Reporter, Verdict};
use crate::rules::{RuleFlags, SourceRule};
use clreplay_format::{Capture, Reader};
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::path::{Path, PathBuf};

/// Compare two captured runs, and find the first dispatch at which they diverge; needs no device
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clreplay diff run-on-cpu run-on-gpu --ulp 4")]
pub struct Args {
    /// The run whose outputs are expected
    a: PathBuf,
    /// The other run
    b: PathBuf,
    #[command(flatten)]
    kernels: KernelFilter,
    #[command(flatten)]
    rules: RuleFlags,
    #[command(flatten)]
    report: ReportFlags,
}

/// The dispatches in the order in which they ran, each with its process.
fn in_order(path: &Path) -> Result<Vec<(String, Entry)>> {
    let mut entries = load::find(&[path.into()])?;
    let origin = |entry: &Entry| {
        Capture::open_manifest(&entry.folder).map(|capture| capture.dispatch.origin).unwrap_or_default()
    };
    entries.sort_by_cached_key(|entry| {
        (entry.folder.parent().map(Path::to_owned), origin(entry).process, origin(entry).dispatch)
    });
    let processes: Vec<String> = entries.iter().map(|entry| origin(entry).process).collect();
    let several = processes.iter().collect::<BTreeSet<_>>().len() > 1;
    Ok(processes.into_iter().map(|process| if several { process } else { String::new() }).zip(entries).collect())
}

pub fn run(args: &Args) -> Result<Exit> {
    let (mut a, mut b) = (in_order(&args.a)?, in_order(&args.b)?);
    let all: Vec<Entry> = a.iter().chain(&b).map(|(_, entry)| entry.clone()).collect();
    let book = args.rules.open(SourceRule::default(), &all)?;
    let wanted: BTreeSet<_> =
        load::filter(&all, &args.kernels.patterns)?.into_iter().map(|entry| entry.folder).collect();
    [&mut a, &mut b].into_iter().for_each(|run| run.retain(|(_, entry)| wanted.contains(&entry.folder)));
    // The n-th dispatch of a kernel in one run belongs with its n-th in the other, whatever else ran in between.
    let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
    b.iter()
        .enumerate()
        .for_each(|(index, (process, entry))| waiting.entry((process, &entry.kernel)).or_default().push_back(index));
    let mut partner =
        |process, kernel| waiting.get_mut(&(process, kernel)).filter(|_| Option::is_some(kernel))?.pop_front();
    let mut pairs: Vec<_> = a
        .iter()
        .map(|(process, entry)| (entry, partner(process, &entry.kernel).map(|index| &b[index].1), &args.b))
        .collect();
    pairs.extend(
        waiting.into_values().flatten().collect::<BTreeSet<_>>().into_iter().map(|index| (&b[index].1, None, &args.a)),
    );
    let mut reporter = Reporter::new(&args.report, Stream::Out, "diff", pairs.len(), book.warnings.clone())?;
    let (mut judge, reader) = (Judge::default(), Reader::default());
    for (entry, partner, other_run) in pairs {
        reporter.starting(&entry.folder);
        let (path, rules) = (entry.folder.display().to_string(), book.rules_for(entry));
        let mut result = DispatchResult {
            path,
            kernel: entry.kernel.clone(),
            config: rules.config.clone(),
            ..DispatchResult::default()
        };
        result.partner = partner.map(|partner| partner.folder.display().to_string());
        let compared = load::without_device(&entry.folder).and_then(|capture| match partner {
            Some(partner) => {
                let other = load::without_device(&partner.folder)?;
                compare_runs(&mut judge, &reader, [&capture, &other], &rules, reporter.wanted(), &mut result)
            }
            None => {
                reader.verify_all(&capture)?;
                (result.verdict, result.divergence) = (Verdict::Different, Some(Divergence::NoPartner));
                result.notes.push(format!("it has no partner in {}", other_run.display()));
                Ok(())
            }
        });
        compared.unwrap_or_else(|failure| result.fail(failure));
        if result.divergence == Some(Divergence::Origin) && reporter.report.first_divergence.is_none() {
            reporter.report.first_divergence = Some(result.path.clone());
        }
        reporter.add(result);
    }
    reporter.finish()
}
