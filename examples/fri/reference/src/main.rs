//! `cargo run --release < proof.json` verifies a proof of fri.mjs. With `-- time`, it then makes that proof itself.

mod protocol;
mod prover;
mod verifier;

use std::error::Error;
use std::time::Instant;

fn main() -> Result<(), Box<dyn Error>> {
    let proof = protocol::Proof::parse(&std::io::read_to_string(std::io::stdin())?).ok_or("that is no proof")?;
    verifier::verify(&proof)?;
    println!("The proof holds: {:?}, with the trace's root {}.", proof.shape, proof.openings[0].root.to_hex());
    if std::env::args().any(|argument| argument == "time") {
        for _ in 0..6 {
            let (trace, start) = (prover::example_trace(proof.shape), Instant::now());
            let own = prover::prove(prover::extend(trace), proof.shape);
            let (threads, verdict) = (rayon::current_num_threads(), if own == proof { "the same" } else { "another" });
            println!("twenty-first on {threads} threads made {verdict} proof in {} ms.", start.elapsed().as_millis());
        }
    }
    Ok(())
}
