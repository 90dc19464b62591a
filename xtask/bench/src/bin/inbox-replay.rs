//! Saves the scenarios of seeds, and times saved scenarios. It uses the released interface alone, so that it is
//! built twice: against this checkout, and against the release, which is its baseline.
//!
//! ```text
//! inbox-replay save FOLDER COUNT [-- ADAPTER...]  writes the seeds 0..COUNT
//! inbox-replay play FOLDER... [-- ADAPTER...]     prints the seconds that one job takes
//! ```

use std::{env, error::Error, fs, path::Path, time::Instant};

use inbox_conformance::{Adapter, Harness, Suite, Verdict, to_yaml};

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let words = Vec::from_iter(env::args().skip(1));
    let mut parts = words.splitn(2, |word| word == "--");
    let (args, adapter) = (parts.next().unwrap_or_default(), parts.next().and_then(<[_]>::split_first));
    let harness = match adapter {
        Some((program, args)) => Harness::new(Adapter::new(program, args))?,
        None => Harness::new(inbox_reference::InMemory)?,
    };
    match args {
        [verb, folder, count] if verb == "save" => {
            fs::create_dir_all(folder)?;
            for seed in 0..count.parse()? {
                fs::write(Path::new(folder).join(format!("{seed}.yaml")), to_yaml(&harness.generate(seed)))?;
            }
        }
        [verb, folders @ ..] if verb == "play" => {
            let (suite, start) = (Suite::load(folders)?, Instant::now());
            let report = harness.jobs(1).run_suite(&suite);
            if report.verdict != Verdict::Pass {
                return Err(report.to_string().into());
            }
            println!("{}", start.elapsed().as_secs_f64());
        }
        _ => return Err("expected `save FOLDER COUNT` or `play FOLDER...`".into()),
    }
    Ok(())
}
